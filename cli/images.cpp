#include "images.hpp"

#include <cstring>

#include "convert/images.hpp"
#include "convert/scalars.hpp"
#include "npy.hpp"
#include "npz.hpp"
#include "png.hpp"
#include "support/textures.hpp"

namespace quire::cli {

namespace {

bool is_float(Scalar scalar) { return scalar >= Scalar::f16; }

bool holds_whole_numbers(const Format& format) {
  return format.channel == Channel::i32 || format.channel == Channel::u32;
}

/// The kernel's format; or else the one with such numbers that it can read, or the widest.
const Format& format_for(const TextureRequest& request, Scalar scalar, u64 channels) {
  if (request.format != nullptr) return *request.format;
  const Channel channel = request.resource.handle->channel;
  if (channel == Channel::depth)
    return format_named(is_float(scalar) ? "depth32float" : "depth16unorm");
  const Format* found = nullptr;
  for (const Format& format : formats()) {
    if (format.channel != channel || format.is_compressed()) continue;
    if (format.components() != (channels > 2 ? 4 : channels)) continue;
    // Plain formats come first, from narrow to wide.
    found = &format;
    if (format.block.scalar == scalar || format.has("32")) break;
  }
  return *found;
}

Texture make_texture(const TextureRequest& request, const Format& format,
                     std::span<const i64> size) {
  // This refuses what 32 bits cannot hold.
  const Extent whole(size);
  if (!request.resource.handle->has_layers()) return request.device.texture(whole, format.name);
  return request.device.texture(Extent(size.first(2)), format.name,
                                {.layers = static_cast<u32>(size[2])});
}

/// `layout_of` has no axis for a single layer, where the kernel's type has one.
bool hides_layers(const Resource& resource, const Texture& texture) {
  return resource.handle->has_layers() && texture.layers() == 1;
}

/// For a .npy file's array, whose items have no gaps.
NdArray with_scalar(const NdArray& array, Scalar scalar, const std::string& name, bool& rounded) {
  const DType& item = array.layout.item;
  const u64 count = array.extent().bytes / item.bytes;
  const u32 bytes = bytes_of(scalar);
  const Mapping copy = map_zeros(count * bytes);
  for (u64 i = 0; i < count; ++i) {
    rounded |=
        convert::store(convert::load(array.first + i * item.bytes, item.scalar, item.big_endian),
                       &copy.bytes[i * bytes], scalar, false, name);
  }
  NdLayout layout{{scalar, false, bytes, {}}, array.layout.shape, array.layout.strides};
  for (i64& stride : layout.strides) stride = stride / static_cast<i64>(item.bytes) * bytes;
  return {layout, copy.bytes.data(), copy.owner};
}

Texture texture_from_npy(const TextureRequest& request, const Mapping& file, bool& rounded) {
  const Npy npy = read_npy(file.bytes);
  NdArray array{npy.layout, file.bytes.data() + npy.data_offset, file.owner};
  // For its rule about shapes.
  bind_image(request.resource, array, {});
  const std::vector<u64>& shape = npy.layout.shape;
  const std::size_t axes = length_count(request.resource);
  if (npy.is_complex && shape.size() == axes)
    fail("complex numbers are two channels, and {} needs {} axes of them",
         request.resource.type->name, axes);
  const Scalar given = npy.layout.item.scalar;
  const Format& format = format_for(request, given, shape.size() > axes ? shape.back() : 1);
  const Texture texture = make_texture(
      request, format,
      std::vector<i64>(shape.rend() - static_cast<std::ptrdiff_t>(axes), shape.rend()));

  // Between an integer and a fraction there would be a scale to guess.
  const Scalar wanted = format.block.scalar;
  if (given != wanted && (holds_whole_numbers(format) || (is_float(given) && is_float(wanted))))
    array = with_scalar(array, wanted, request.resource.name, rounded);
  if (hides_layers(request.resource, texture)) {
    array.layout.shape.erase(array.layout.shape.begin());
    if (!array.layout.strides.empty()) array.layout.strides.erase(array.layout.strides.begin());
  }
  texture.write_async(texels_for(texture, array)).get();
  return texture;
}

/// Whether each sample keeps a value of its own in that format.
bool holds_samples(const Format& format, const PngHeader& png) {
  const bool is_packed = format.has("10");
  if (is_packed || format.has("snorm")) return false;
  if (format.components() != 4 && (format.components() != 1 || !png.is_grey)) return false;
  const u32 bytes = bytes_of(format.block.scalar);
  const bool is_signed = format.has("sint") || format.has("float");
  return is_signed ? bytes > png.sample_bytes() : bytes >= png.sample_bytes();
}

/// Where a PNG has the format's channel.
u32 png_channel(const Format& format, u32 channel) {
  return format.name.starts_with("bgra") && channel < 3 ? 2 - channel : channel;
}

/// From what `decode_png` gives.
Mapping texels_of(const Mapping& samples, const PngHeader& png, const Format& format) {
  const u32 sample_bytes = png.sample_bytes();
  const Scalar scalar = format.block.scalar;
  const u32 bytes = bytes_of(scalar);
  const u64 largest = (u64{1} << (8 * sample_bytes)) - 1;
  const u64 scaled_by = holds_whole_numbers(format) ? largest / ((1U << png.bits) - 1) : 1;
  if (bytes == sample_bytes && scaled_by == 1 && format.name.starts_with("rgba")) return samples;

  std::vector<std::byte> numbers((largest + 1) * bytes);
  for (u64 sample = 0; sample <= largest; ++sample) {
    Number value = sample;
    if (is_float(scalar)) value = static_cast<double>(sample) / static_cast<double>(largest);
    if (format.has("unorm")) value = sample * (((u64{1} << (8 * bytes)) - 1) / largest);
    convert::store(value, &numbers[sample * bytes], scalar, false, "a sample");
  }
  const u32 channels = format.components();
  std::array<u32, 4> places{};
  for (u32 c = 0; c < channels; ++c) places[c] = png_channel(format, c);
  const u64 count = u64{png.width} * png.height;
  const Mapping texels = map_zeros(count * format.block.bytes);
  for (u64 i = 0; i < count; ++i) {
    for (u32 c = 0; c < channels; ++c) {
      u64 sample = 0;
      std::memcpy(&sample, &samples.bytes[(4 * i + places[c]) * sample_bytes], sample_bytes);
      if (c < 3) sample /= scaled_by;
      std::memcpy(&texels.bytes[(i * channels + c) * bytes], &numbers[sample * bytes], bytes);
    }
  }
  return texels;
}

Texture texture_from_png(const TextureRequest& request, const Mapping& file) {
  const PngHeader png = read_png_header(file.bytes);
  const Format& format = format_for(request, png.bits == 16 ? Scalar::u16 : Scalar::u8, 4);
  if (!holds_samples(format, png)) {
    fail("{} cannot hold a PNG of {}-bit {}; give a .npy file of {}", format.name, png.bits,
         png.is_grey ? "grey" : "colour or transparency", name_of(format.block.scalar));
  }
  std::vector<i64> size{png.width, png.height, 1};
  size.resize(length_count(request.resource));
  if (size.size() == 1 && png.height > 1)
    fail("{} has one row, and the picture has {}", request.resource.type->name, png.height);
  // First, so that a picture past the device's limits is not decoded.
  const Texture texture = make_texture(request, format, size);
  const Mapping texels = texels_of(decode_png(file.bytes), png, format);
  texture.write(texels.bytes);
  return texture;
}

}  // namespace

Texture zero_texture(const TextureRequest& request, std::span<const i64> size) {
  try {
    return make_texture(request, format_for(request, Scalar::u8, 4), size);
  } catch (const Error& error) {
    fail("'{}': {}", request.resource.name, error.what());
  }
}

Texture load_texture(const TextureRequest& request, const std::string& file, bool& rounded) {
  const std::optional npz = npz_name(file);
  const Mapping mapping = npz ? map_member(*npz) : map_input(file);
  try {
    if (has_npy_magic(mapping.bytes)) return texture_from_npy(request, mapping, rounded);
    if (has_png_magic(mapping.bytes)) return texture_from_png(request, mapping);
    fail("it is not a PNG or a .npy file, and {} takes no other", request.resource.type->name);
  } catch (const Error& error) {
    fail("--in {}={}: {}", request.resource.name, file, error.what());
  }
}

void check_can_save(const Resource& resource, const Texture& texture, const std::string& file) {
  const std::string extension = extension_of(file);
  if (file == "-" || extension == ".npy") return;
  if (extension != ".png")
    fail("--out {}={}: a texture is saved as .png or .npy", resource.name, file);
  const TextureShape& shape = detail::Handle::of(texture).shape;
  const Format& format = *shape.format;
  const bool is_unsigned = format.block.scalar == Scalar::u8 || format.block.scalar == Scalar::u16;
  if (!is_unsigned || format.components() == 2 || shape.slices() > 1) {
    fail(
        "--out {}={}: a PNG holds one picture, in 1 or 4 channels of 8 or 16 unsigned bits, and "
        "this is {}; save it as .npy",
        resource.name, file, describe(shape));
  }
}

ImageOutput::ImageOutput(const Resource& resource, Texture texture, std::string file)
    : texture_(std::move(texture)), file_(std::move(file)) {
  if (extension_of(file_) == ".png") {
    // Its size is not known yet, but a file that cannot be written should fail before the job.
    png_ = std::make_unique<OutputFile>(file_, 0);
    return;
  }
  NdLayout layout = layout_of(texture_);
  if (hides_layers(resource, texture_)) layout.shape.insert(layout.shape.begin(), 1);
  array_.emplace(std::move(layout), file_);
}

void ImageOutput::write() {
  if (array_) {
    texture_.read_async(HostArray::of(array_->items())).get();
    return array_->write(array_->data());
  }
  const TextureShape& shape = detail::Handle::of(texture_).shape;
  const Format& format = *shape.format;
  std::vector<std::byte> samples = texture_.read<std::byte>();
  if (const u32 red = png_channel(format, 0); red != 0) {
    for (std::size_t at = 0; at < samples.size(); at += 4)
      std::swap(samples[at], samples[at + red]);
  }
  const std::vector<std::byte> bytes = encode_png(
      {shape.size[0], shape.size[1], 8 * bytes_of(format.block.scalar), format.components() == 1},
      samples);
  png_ = std::make_unique<OutputFile>(file_, bytes.size());
  std::ranges::copy(bytes, png_->mapping().bytes.begin());
  png_->flush();
}

void ImageOutput::commit() const { array_ ? array_->commit() : png_->commit(); }

}  // namespace quire::cli
