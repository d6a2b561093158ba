#include "data.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <numeric>

#include <fmt/ranges.h>

#include "formats.hpp"
#include "npy.hpp"
#include "npz.hpp"
#include "support/fail.hpp"
#include "support/repacking.hpp"

namespace quire::cli {

namespace {

bool names_npy(const std::string& file) { return extension_of(file) == ".npy"; }

void check_output_name(const std::string& file) {
  if (extension_of(file) == ".png")
    fail(
        "'{}': .png files are for textures; for an array use .npy, or raw bytes in the WGSL layout",
        file);
  const std::string format = npz_name(file) ? "a .npz file" : foreign_format(file);
  if (format.empty()) return;
  fail(
      "'{}': an array is not saved as {}; use .npy, or another name for raw bytes in the WGSL "
      "layout",
      file, format);
}

template <class T>
T read(const std::byte* at) {
  T value;
  std::memcpy(static_cast<void*>(&value), at, sizeof value);
  return value;
}

std::string format_scalar(Scalar scalar, const std::byte* at) {
  switch (scalar) {
    case Scalar::i8: return fmt::to_string(read<std::int8_t>(at));
    case Scalar::u8: return fmt::to_string(read<std::uint8_t>(at));
    case Scalar::i16: return fmt::to_string(read<std::int16_t>(at));
    case Scalar::u16: return fmt::to_string(read<std::uint16_t>(at));
    case Scalar::i32: return fmt::to_string(read<std::int32_t>(at));
    case Scalar::u32: return fmt::to_string(read<std::uint32_t>(at));
    case Scalar::i64: return fmt::to_string(read<std::int64_t>(at));
    case Scalar::u64: return fmt::to_string(read<u64>(at));
    case Scalar::f16: return fmt::format("{:.5g}", static_cast<float>(read<Half>(at)));
    case Scalar::f32: return fmt::to_string(read<float>(at));
    default: return fmt::to_string(read<double>(at));
  }
}

std::string format_items(const DType& item, std::span<const u64> shape, const std::byte* at) {
  std::string text;
  if (!shape.empty()) {
    const u64 stride = count_of(shape.subspan(1)) * item.bytes;
    for (u64 i = 0; i < shape[0]; ++i)
      text += (i > 0 ? ", " : "") + format_items(item, shape.subspan(1), at + i * stride);
    return "[" + text + "]";
  }
  if (item.fields.empty()) return format_scalar(item.scalar, at);
  for (const DType::Field& field : item.fields) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", field.name,
                        format_items(field.type, field.shape, at + field.offset));
  }
  return "{" + text + "}";
}

/// An element a line.
void print(const NdLayout& layout, const std::byte* items) {
  const std::span<const u64> inner = std::span(layout.shape).subspan(layout.shape.empty() ? 0 : 1);
  for (u64 i = 0; i < (layout.shape.empty() ? 1 : layout.shape[0]); ++i) {
    fmt::print("{}\n",
               format_items(layout.item, inner, items + i * count_of(inner) * layout.item.bytes));
  }
  flush_standard_output();
}

u64 packed_bytes(const NdLayout& layout) { return count_of(layout.shape) * layout.item.bytes; }

}  // namespace

u64 count_of(std::span<const u64> shape) {
  return std::reduce(shape.begin(), shape.end(), u64{1}, std::multiplies());
}

Data::Data(Mapping mapping, const Resource& resource, NdLayout layout)
    : mapping_(std::move(mapping)), layout_(std::move(layout)), converter_({resource, layout_}) {
  if (!converter_->identical()) return;
  mapping_.bytes = mapping_.bytes.first(converter_->bytes());
  converter_.reset();
}

u64 Data::bytes() const { return converter_ ? converter_->bytes() : mapping_.bytes.size(); }

std::vector<std::string> Data::left_out() const {
  return converter_ ? converter_->left_out() : std::vector<std::string>();
}

Binding Data::bind(Binding::Kind kind) const {
  if (!converter_) return {kind, HostArray::of(mapping_.bytes, mapping_.owner)};
  if (kind == Binding::Kind::uniform) return in_memory().bind(kind);
  return bind_converted(kind, {layout_, mapping_.bytes.data(), mapping_.owner}, *converter_);
}

bool Data::each_piece(const auto& take) const {
  if (!converter_) return take(0, mapping_.bytes), false;
  bool rounded = false;
  std::vector<std::byte> piece;
  for (u64 offset = 0; offset < bytes(); offset += piece.size()) {
    piece.assign(std::min(bytes() - offset, converted_piece_bytes), {});
    rounded |= converter_->to_wgsl(mapping_.bytes.data(), piece, offset);
    take(offset, piece);
  }
  return rounded;
}

bool Data::check_values() const {
  return converter_ && converter_->conversion().first != Scalar::none &&
         each_piece([](u64, std::span<const std::byte>) {});
}

void Data::copy_to(const Data& target) const {
  const std::span to = target.mapping_.bytes;
  each_piece([&](u64 offset, std::span<const std::byte> piece) {
    if (target.converter_) return target.converter_->from_wgsl(piece, to.data(), offset);
    std::ranges::copy(piece, to.subspan(offset).begin());
  });
}

Data Data::in_memory() const {
  if (!converter_) return *this;
  Data copy(map_zeros(bytes()));
  copy_to(copy);
  return copy;
}

bool holds_complex(const Resource& resource) {
  const NdLayout empty = layout_of(resource, 0);
  const bool has_elements = empty.shape.size() > 1 || resource.type->kind == Type::Kind::vector;
  return (empty.item.scalar == Scalar::f32 || empty.item.scalar == Scalar::f64) && has_elements &&
         empty.shape.back() == 2;
}

Input load(const Resource& resource, const std::string& file) {
  const std::optional npz = npz_name(file);
  const Mapping mapping = npz ? map_member(*npz) : map_input(file);
  if (!npz && !names_npy(file) && !has_npy_magic(mapping.bytes)) {
    if (const std::string format = foreign_format(file, mapping.bytes); !format.empty()) {
      fail(
          "'{}' is {}, which is not read as an array; save its data as .npy, or add --raw {} to "
          "take its bytes as they are",
          file, format, resource.name);
    }
    return {Data(mapping)};
  }
  try {
    const Npy npy = read_npy(mapping.bytes);
    if (npy.is_complex && !holds_complex(resource)) {
      fail("its numbers are complex, so '{}' needs vec2<f32> or vec2<f64>, and it is {}",
           resource.name, resource.type->name);
    }
    const Data data({mapping.bytes.subspan(npy.data_offset), mapping.owner}, resource, npy.layout);
    const bool has_bytes_for_floats =
        npy.layout.item.scalar == Scalar::u8 && layout_of(resource, 0).item.scalar >= Scalar::f16;
    return {data, data.check_values(), npy.is_complex, has_bytes_for_floats};
  } catch (const Error& error) {
    fail("{}: {}", file, error.what());
  }
}

NdLayout saved_layout(const Resource& resource, std::uint64_t bytes,
                      const std::vector<std::uint64_t>& shape) {
  NdLayout layout = layout_of(resource, bytes);
  if (shape.empty()) return layout;
  if (layout.shape.empty() || (!resource.array && resource.type->kind != Type::Kind::array))
    fail("--shape {}: it is {}, not an array", resource.name, resource.type->name);
  if (count_of(shape) != layout.shape[0]) {
    fail("--shape {}={}: that is {} elements, and '{}', which is {}, has {}", resource.name,
         fmt::join(shape, ","), count_of(shape), resource.name, resource.type->name,
         layout.shape[0]);
  }
  layout.shape.erase(layout.shape.begin());
  layout.shape.insert(layout.shape.begin(), shape.begin(), shape.end());
  return layout;
}

Output::Output(const Resource& resource, const std::string& file, std::uint64_t bytes,
               NdLayout layout, bool as_complex)
    : layout_(std::move(layout)), as_complex_(as_complex) {
  const bool is_raw = !names_npy(file) && file != "-";
  open(file, is_raw ? bytes : packed_bytes(layout_));
  data_ = is_raw ? Data(items_) : Data(items_, resource, layout_);
}

Output::Output(NdLayout layout, const std::string& file) : layout_(std::move(layout)) {
  open(file, packed_bytes(layout_));
  data_ = Data(items_);
}

void Output::open(const std::string& file, std::uint64_t item_bytes) {
  if (file == "-") {
    items_ = map_zeros(item_bytes);
  } else {
    check_output_name(file);
    const std::string header = names_npy(file) ? npy_header(layout_, as_complex_) : "";
    file_ = std::make_unique<OutputFile>(file, header.size() + item_bytes);
    std::ranges::copy(std::as_bytes(std::span(header)), file_->mapping().bytes.begin());
    items_ = {file_->mapping().bytes.subspan(header.size()), file_->mapping().owner};
  }
}

void Output::write(const Data& result) const {
  if (!result.is_at(data_)) result.copy_to(data_);
  file_ ? file_->flush() : print(layout_, items_.bytes.data());
}

void Output::commit() const {
  if (file_) file_->commit();
}

}  // namespace quire::cli
