// What passes between quire and an application that has the same device, in no API's terms. A
// handle is the API's own, or in a browser the number that gpu.js has given the object.
#pragma once

#include <vector>

#include <quire/device.hpp>

#include "support/textures.hpp"

namespace quire::sharing {

template <class Pointer>
u64 to_handle(Pointer object) {
  return reinterpret_cast<std::uintptr_t>(object);
}
template <class Pointer>
Pointer from_handle(u64 handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it was one
  return reinterpret_cast<Pointer>(static_cast<std::uintptr_t>(handle));
}

struct ForeignBuffer {
  u64 handle = 0;
  u64 bytes = 0;
  Uses uses = 0;
};

struct ForeignTexture {
  u64 handle = 0;
  TextureShape shape{};
  /// What it was made for. Its format may allow less.
  Uses uses = 0;
  /// On Vulkan, its VkImageLayout.
  u32 layout = 0;
  /// Whether quire is to destroy it after all, having made it.
  bool is_given = false;
};

/// The same object gives the same memory each time, so that the alias rule sees it.
AnyArray wrap(const Device& device, const ForeignBuffer& buffer, Element element);
Texture wrap(const Device& device, const ForeignTexture& texture);

/// Each page gets `label` and its number as a name, unless that is empty.
std::vector<Page<u64>> pages_of(const AnyArray& array, std::string_view label);
u64 handle_of(const Texture& texture);

/// From the flags that WebGPU gives the same values everywhere.
constexpr Uses uses_of_webgpu_buffer(u64 usage) {
  return ((usage & 0x04) != 0 ? use::copy_from : 0) | ((usage & 0x08) != 0 ? use::copy_to : 0) |
         ((usage & 0x40) != 0 ? use::uniform : 0) | ((usage & 0x80) != 0 ? use::storage : 0);
}
constexpr Uses uses_of_webgpu_texture(u64 usage) {
  return (usage & use::copies) | ((usage & 4) != 0 ? use::sampled | use::filtered | use::cube : 0) |
         ((usage & 8) != 0 ? use::any_storage : 0);
}

}  // namespace quire::sharing
