// The formats that a texture may have, by WebGPU's names.
#pragma once

#include <span>
#include <string>

#include <quire/element.hpp>

#include "support/numbers.hpp"

namespace quire {

/// What a kernel reads a texel as.
enum class Channel : std::uint8_t { f32, i32, u32, depth };

struct Format {
  std::string name;
  Channel channel = Channel::f32;
  /// A texel in host memory. A packed one is a u32, and a compressed block is a record.
  Element block{};
  u32 block_width = 1;
  u32 block_height = 1;
  /// Whether WGSL can name it in the type of a storage texture.
  bool is_storage = false;
  bool has_stencil = false;

  [[nodiscard]] bool is_compressed() const { return block_width > 1; }
  [[nodiscard]] bool is_colour() const { return channel != Channel::depth && !has_stencil; }
  [[nodiscard]] bool has(std::string_view part) const {
    return name.find(part) != std::string::npos;
  }
  /// The numbers in a texel, or the bytes in a block.
  [[nodiscard]] u32 components() const {
    return block.bytes / (is_compressed() ? 1 : bytes_of(block.scalar));
  }
};

inline constexpr std::size_t format_count = 101;

/// The compressed ones come last, in the order that Vulkan and webgpu.h both give them.
QUIRE_API std::span<const Format> formats();
/// Null if there is none.
QUIRE_API const Format* find_format(std::string_view name);
/// Throws if there is none.
QUIRE_API const Format& format_named(std::string_view name);

inline std::size_t index_of(const Format& format) {
  return static_cast<std::size_t>(&format - formats().data());
}

/// The place of a compressed format among those.
inline u32 compressed_index_of(const Format& format) {
  return static_cast<u32>(&format - find_format("bc1-rgba-unorm"));
}

}  // namespace quire
