#include "convert/images.hpp"

#include <cstring>

#include <fmt/ranges.h>

#include "convert/scalars.hpp"
#include "support/host_memory.hpp"
#include "support/repacking.hpp"
#include "support/textures.hpp"

namespace quire {

namespace {

/// An array as rows of texels.
class Picture final : public detail::Repacking {
 public:
  /// Its first `axes` are the picture's, and one more may follow for channels. `is_whole_number`
  /// says how a kernel reads an integer, which decides what an opaque alpha is.
  Picture(const NdArray& array, std::size_t axes, bool is_whole_number)
      : Repacking(strided(array)), array_(array), axes_(original().axes) {
    const DType& item = array.layout.item;
    if (axes_.size() == axes) axes_.push_back({1, static_cast<i64>(item.bytes)});
    while (axes_.size() < 4) axes_.insert(axes_.begin(), {1, 0});
    const bool is_signed = name_of(item.scalar).starts_with('i');
    const Number one = is_whole_number || item.scalar >= Scalar::f16
                           ? u64{1}
                           : ~u64{0} >> (64 - 8 * item.bytes + (is_signed ? 1 : 0));
    convert::store(one, alpha_.data(), item.scalar, false, "alpha");
  }

  [[nodiscard]] u64 channels() const { return axes_[3].count == 3 ? 4 : axes_[3].count; }
  [[nodiscard]] HostArray packed() const {
    const DType& item = array_.layout.item;
    return {0,
            axes_[0].count * axes_[1].count * axes_[2].count * channels() * item.bytes,
            {static_cast<u32>(item.bytes), item.scalar}};
  }

  /// Its own memory, if that will do.
  [[nodiscard]] std::optional<HostArray> as_it_is() const {
    u64 step = original().item_bytes;
    for (std::size_t i = axes_.size(); i-- > 0; step *= axes_[i].count) {
      if (axes_[i].count > 1 && axes_[i].stride != static_cast<i64>(step)) return std::nullopt;
    }
    if (channels() != axes_[3].count || array_.layout.item.big_endian) return std::nullopt;
    HostArray memory = array_.extent();
    memory.element = packed().element;
    return memory;
  }

  // A job converts an image whole.
  [[nodiscard]] Errand pack(u64 /*offset*/, const HostArray& packed) const override {
    each_number(bytes_of(packed).data(), [&](std::byte* own, std::byte* texel) {
      own != nullptr ? move(own, texel) : void(std::memcpy(texel, alpha_.data(), item_bytes()));
    });
    return nullptr;
  }
  [[nodiscard]] Errand unpack(u64 /*offset*/, const HostArray& packed) const override {
    each_number(bytes_of(packed).data(), [&](std::byte* own, const std::byte* texel) {
      if (own != nullptr) move(texel, own);
    });
    return nullptr;
  }

 private:
  [[nodiscard]] std::size_t item_bytes() const {
    return static_cast<std::size_t>(original().item_bytes);
  }

  void move(const std::byte* from, std::byte* to) const {
    array_.layout.item.big_endian ? std::reverse_copy(from, from + item_bytes(), to)
                                  : std::copy_n(from, item_bytes(), to);
  }

  /// The array's is null for an alpha that it lacks.
  void each_number(auto* packed, const auto& visit) const {
    const auto step = [&](std::size_t axis, u64 index) {
      return static_cast<std::ptrdiff_t>(static_cast<i64>(index) * axes_[axis].stride);
    };
    for (u64 row = 0; row < axes_[0].count * axes_[1].count; ++row) {
      std::byte* const start =
          array_.first + step(0, row / axes_[1].count) + step(1, row % axes_[1].count);
      for (u64 x = 0; x < axes_[2].count; ++x) {
        for (u64 c = 0; c < channels(); ++c, packed += item_bytes())
          visit(c < axes_[3].count ? start + step(2, x) + step(3, c) : nullptr, packed);
      }
    }
  }

  NdArray array_;
  /// Slices, rows, columns and channels.
  std::vector<Strided::Axis> axes_;
  std::array<std::byte, 8> alpha_{};
};

std::string describe_array(const NdLayout& layout) {
  return fmt::format("an array of {} with the shape ({})",
                     layout.item.scalar == Scalar::none ? "records" : name_of(layout.item.scalar),
                     fmt::join(layout.shape, ", "));
}

bool is_whole_number(Channel channel) { return channel == Channel::i32 || channel == Channel::u32; }

}  // namespace

std::size_t length_count(const Resource& texture) {
  return texture.handle->has_layers() ? 3 : texture.handle->axes();
}

NdLayout layout_of(const Texture& texture) {
  const TextureShape& shape = detail::Handle::of(texture).shape;
  const Format& format = *shape.format;
  const Scalar scalar = format.is_compressed() ? Scalar::u8 : format.block.scalar;
  NdLayout layout{{scalar, false, bytes_of(scalar), {}}};
  if (shape.axes == 3 || shape.layers > 1) layout.shape.push_back(shape.slices());
  if (shape.axes > 1) layout.shape.push_back(shape.rows());
  layout.shape.push_back(shape.row_bytes() / format.block.bytes);
  if (format.components() > 1) layout.shape.push_back(format.components());
  return layout;
}

Binding bind_image(const Resource& resource, const NdArray& array, Offer offer) {
  const HandleType& type = *resource.handle;
  if (!type.is_texture()) check_takes_value(resource, "an array", "");
  const std::vector<u64>& shape = array.layout.shape;
  const std::size_t axes = length_count(resource);
  const Scalar scalar = array.layout.item.scalar;
  const bool has_channels = shape.size() == axes + 1 && shape.back() >= 1 && shape.back() <= 4;
  if ((shape.size() != axes && !has_channels) || scalar <= Scalar::boolean ||
      std::ranges::count(shape, 0) > 0) {
    constexpr std::array forms{"width", "height, width", "depth or layers, height, width"};
    fail("'{}' is {}, which takes numbers with the shape ({}[, channels]), not {}", resource.name,
         resource.type->name, forms[axes - 1], describe_array(array.layout));
  }
  const Binding::Kind kind = kind_for(resource, offer);
  const std::vector<i64> lengths(shape.rend() - static_cast<std::ptrdiff_t>(axes), shape.rend());
  const auto picture = std::make_shared<Picture>(array, axes, is_whole_number(type.channel));
  if (const std::optional memory = picture->as_it_is()) return {kind, *memory, Extent(lengths)};
  return detail::Repacking::bind({kind, picture->packed(), Extent(lengths)}, picture);
}

HostArray texels_for(const Texture& texture, const NdArray& array) {
  const NdLayout wanted = layout_of(texture);
  const Format& format = *detail::Handle::of(texture).shape.format;
  const std::size_t axes = wanted.shape.size() - (format.components() > 1 ? 1 : 0);
  std::vector<u64> shape = array.layout.shape;
  if (shape.size() == axes + 1 && shape.back() == 1) shape.pop_back();
  if (shape.size() == axes + 1 && shape.back() == 3) shape.back() = 4;
  if (shape != wanted.shape || array.layout.item.scalar != wanted.item.scalar) {
    fail("this texture of {} takes {}, not {}", format.name, describe_array(wanted),
         describe_array(array.layout));
  }
  const Picture picture(array, axes, is_whole_number(format.channel));
  if (const std::optional memory = picture.as_it_is()) return *memory;
  const HostArray copy = zeroed_memory(picture.packed().bytes);
  std::ignore = picture.pack(0, copy);
  return copy;
}

}  // namespace quire
