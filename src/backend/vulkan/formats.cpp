#include "backend/vulkan/formats.hpp"

namespace quire::backend::vulkan {

vk::Format vulkan_format(const Format& format) {
  using enum vk::Format;
  if (format.is_compressed())
    return static_cast<vk::Format>(VK_FORMAT_BC1_RGBA_UNORM_BLOCK + compressed_index_of(format));
  // In the order of the table of formats.
  constexpr std::array plain{
      eR8Unorm, eR8Snorm, eR8Uint, eR8Sint, eR16Unorm, eR16Snorm, eR16Uint, eR16Sint, eR16Sfloat,
      eR32Uint, eR32Sint, eR32Sfloat,
      // Two channels.
      eR8G8Unorm, eR8G8Snorm, eR8G8Uint, eR8G8Sint, eR16G16Unorm, eR16G16Snorm, eR16G16Uint,
      eR16G16Sint, eR16G16Sfloat, eR32G32Uint, eR32G32Sint, eR32G32Sfloat,
      // Four.
      eR8G8B8A8Unorm, eR8G8B8A8Snorm, eR8G8B8A8Uint, eR8G8B8A8Sint, eR16G16B16A16Unorm,
      eR16G16B16A16Snorm, eR16G16B16A16Uint, eR16G16B16A16Sint, eR16G16B16A16Sfloat,
      eR32G32B32A32Uint, eR32G32B32A32Sint, eR32G32B32A32Sfloat, eB8G8R8A8Unorm, eR8G8B8A8Srgb,
      eB8G8R8A8Srgb,
      // Packed.
      eA2B10G10R10UnormPack32, eA2B10G10R10UintPack32, eB10G11R11UfloatPack32,
      eE5B9G9R9UfloatPack32,
      // Depth and stencil.
      eD16Unorm, eD32Sfloat, eX8D24UnormPack32, eD24UnormS8Uint, eD32SfloatS8Uint, eS8Uint};
  return plain.at(index_of(format));
}

Uses uses_of(const Format& format, vk::FormatFeatureFlags features) {
  using enum vk::FormatFeatureFlagBits;
  if (!(features & eSampledImage)) return 0;
  Uses uses = use::sampled | use::cube;
  if ((features & eSampledImageFilterLinear) && format.channel == Channel::f32)
    uses |= use::filtered;
  if ((features & eStorageImage) && format.is_storage) uses |= use::any_storage;
  // Host memory has no agreed form for the rest.
  const bool has_host_form = !format.has("depth24") && !format.has("-stencil");
  if ((features & eTransferSrc) && (features & eTransferDst) && has_host_form) uses |= use::copies;
  return uses;
}

}  // namespace quire::backend::vulkan
