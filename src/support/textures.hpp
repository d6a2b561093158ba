// Textures and samplers, in the terms that compiling, planning and the backends share.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include <quire/reflection.hpp>
#include <quire/texture.hpp>

#include "support/formats.hpp"

namespace quire {

/// What a device lets a texture, or an application's buffer, be used for.
using Uses = std::uint16_t;
namespace use {
inline constexpr Uses copy_from = 1;
inline constexpr Uses copy_to = 2;
/// Of a buffer, any access as storage. Of a texture, `write`.
inline constexpr Uses storage = 4;
inline constexpr Uses uniform = 8;
inline constexpr Uses storage_read = 16;
inline constexpr Uses storage_read_write = 32;
inline constexpr Uses sampled = 64;
inline constexpr Uses filtered = 128;
inline constexpr Uses cube = 256;

inline constexpr Uses copies = copy_from | copy_to;
inline constexpr Uses any_storage = storage | storage_read | storage_read_write;
inline constexpr Uses all = 511;
}  // namespace use

/// For the lowest bit, as "it is not for ..." would go on.
inline std::string_view describe_use(Uses uses) {
  constexpr std::array names{"copying from (COPY_SRC)",
                             "copying to (COPY_DST)",
                             "storage (STORAGE)",
                             "uniforms (UNIFORM)",
                             "reading as storage (STORAGE)",
                             "reading and writing as storage (STORAGE)",
                             "sampling (TEXTURE_BINDING)",
                             "filtering",
                             "cubes"};
  return names[static_cast<std::size_t>(std::countr_zero(uses))];
}

/// How a kernel sees a texture.
enum class Dimension : std::uint8_t { d1, d2, d2_array, cube, cube_array, d3 };

/// The type of a variable that is a texture or a sampler.
struct detail::HandleType {
  enum class Kind : std::uint8_t { sampled, storage, sampler, comparison_sampler };

  Kind kind = Kind::sampled;
  Dimension dimension = Dimension::d2;
  Channel channel = Channel::f32;
  bool multisampled = false;
  /// Of a storage texture.
  const Format* format = nullptr;
  /// One bit, for a texture.
  Uses use = 0;

  [[nodiscard]] bool is_texture() const { return kind <= Kind::storage; }
  [[nodiscard]] bool is_written() const {
    return use == use::storage || use == use::storage_read_write;
  }
  [[nodiscard]] bool has_layers() const {
    return dimension > Dimension::d2 && dimension < Dimension::d3;
  }
  /// Of a texture that it takes as it is.
  [[nodiscard]] u32 axes() const {
    return dimension == Dimension::d1 ? 1 : dimension == Dimension::d3 ? 3 : 2;
  }
};
using detail::HandleType;

inline bool is_written(const Resource& resource) {
  return resource.handle ? resource.handle->is_written()
                         : resource.kind == Resource::Kind::read_write;
}

/// Some of a texture's mip levels, in some of its layers.
struct TexturePart {
  u32 first_level = 0;
  u32 levels = 1;
  u32 first_layer = 0;
  u32 layers = 1;

  [[nodiscard]] bool meets(const TexturePart& other) const {
    return first_level < other.first_level + other.levels &&
           other.first_level < first_level + levels &&
           first_layer < other.first_layer + other.layers &&
           other.first_layer < first_layer + layers;
  }
  auto operator<=>(const TexturePart&) const = default;
};

struct TextureShape {
  const Format* format = nullptr;
  u32 axes = 2;
  std::array<u32, 3> size{1, 1, 1};
  u32 layers = 1;
  u32 levels = 1;
  u32 samples = 1;

  [[nodiscard]] TexturePart whole() const { return {0, levels, 0, layers}; }
  /// What that part would be as a texture of its own.
  [[nodiscard]] TextureShape of(const TexturePart& part) const {
    TextureShape shape{format, axes, size, part.layers, part.levels, samples};
    for (u32& length : shape.size) length = std::max(length >> part.first_level, 1U);
    return shape;
  }

  // Of the first level, packed in blocks. A slice is a layer, or one texel of depth.
  [[nodiscard]] u64 row_bytes() const {
    return divide_up(size[0], format->block_width) * format->block.bytes;
  }
  [[nodiscard]] u32 rows() const {
    return static_cast<u32>(divide_up(size[1], format->block_height));
  }
  [[nodiscard]] u32 slices() const { return size[2] * layers; }
  [[nodiscard]] u64 level_bytes() const { return row_bytes() * rows() * slices(); }
  /// WebGPU copies depth only in whole layers.
  [[nodiscard]] u32 least_copied_rows() const { return format->is_colour() ? 1 : rows(); }

  [[nodiscard]] u64 bytes() const {
    u64 all = 0;
    for (u32 level = 0; level < levels; ++level) all += of({level, 1, 0, layers}).level_bytes();
    return all * samples;
  }
  bool operator==(const TextureShape&) const = default;
};

/// "53 x 37 x 6 layers of rgba8unorm".
inline std::string describe(const TextureShape& shape) {
  std::string text = fmt::to_string(shape.size[0]);
  for (u32 axis = 1; axis < shape.axes; ++axis) text += fmt::format(" x {}", shape.size[axis]);
  if (shape.layers != 1) text += fmt::format(" x {} layers", shape.layers);
  if (shape.samples != 1) text += fmt::format(" x {} samples", shape.samples);
  if (shape.levels != 1) text += fmt::format(" in {} levels", shape.levels);
  return text + " of " + shape.format->name;
}

/// The values of each member are in the order of the names below.
struct Sampling {
  bool is_linear = false;
  bool is_linear_between_levels = false;
  std::array<std::uint8_t, 3> address{};
  std::uint8_t compare = 0;

  static constexpr std::array filters{"nearest", "linear"};
  static constexpr std::array addresses{"clamp-to-edge", "repeat", "mirror-repeat"};
  static constexpr std::array comparisons{"",          "never",         "less",
                                          "equal",     "less-equal",    "greater",
                                          "not-equal", "greater-equal", "always"};

  /// As WebGPU has it, where one that compares is of another kind, however it filters.
  [[nodiscard]] bool is_filtering() const {
    return (is_linear || is_linear_between_levels) && compare == 0;
  }
  auto operator<=>(const Sampling&) const = default;
};

/// A sampler, some of a texture on the device, or else the shape of an image in host memory, whose
/// format may be left to the kernel.
struct detail::Handle {
  std::optional<Sampling> sampling{};
  /// Of that part.
  TextureShape shape{};
  TexturePart part{};
  Uses uses = 0;

  static const Handle& of(const Texture& texture) { return *texture.view_; }
};

}  // namespace quire
