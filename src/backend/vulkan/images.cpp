#include "backend/vulkan/images.hpp"

#include "backend/vulkan/formats.hpp"

namespace quire::backend::vulkan {

Image::Image(const Device& device, const TextureShape& shape, Uses uses) : device_(device) {
  using enum vk::ImageUsageFlagBits;
  const auto [width, height, depth] = shape.size;
  const std::array families{device.family(Lane::compute), device.family(Lane::graphics)};
  vk::ImageCreateInfo image{.imageType = static_cast<vk::ImageType>(shape.axes - 1),
                            .format = vulkan_format(*shape.format),
                            .extent = {width, height, depth},
                            .mipLevels = shape.levels,
                            .arrayLayers = shape.layers,
                            .usage = eTransferSrc | eTransferDst | eSampled,
                            .queueFamilyIndexCount = families.size(),
                            .pQueueFamilyIndices = families.data()};
  if ((uses & use::any_storage) != 0) image.usage |= eStorage;
  if (width == height && shape.layers >= 6) image.flags = vk::ImageCreateFlagBits::eCubeCompatible;
  if (!shape.format->is_colour() && families[0] != families[1])
    image.sharingMode = vk::SharingMode::eConcurrent;

  const vk::ImageFormatProperties most = device.physical().handle.getImageFormatProperties(
      image.format, image.imageType, image.tiling, image.usage, image.flags);
  if (shape.bytes() > most.maxResourceSize || width > most.maxExtent.width)
    throw vk::OutOfDeviceMemoryError("the image is too large");
  const VmaAllocationCreateInfo wishes = wishes_for(device, shape.bytes(), Heap::device);
  const VkResult result =
      vmaCreateImage(device.allocator(), image, &wishes, &image_, &allocation_, nullptr);
  if (result != VK_SUCCESS)
    throw vk::SystemError(static_cast<vk::Result>(result), "vmaCreateImage");
}

Image::~Image() {
  views_.clear();
  if (allocation_ != nullptr) vmaDestroyImage(device_.allocator(), image_, allocation_);
}

vk::ImageView Image::view(const Format& format, const TexturePart& part, const HandleType& type) {
  const std::tuple key(part, type.dimension, type.channel);
  if (const auto found = views_.find(key); found != views_.end()) return found->second;
  using enum vk::ImageViewType;
  constexpr std::array kinds{e1D, e2D, e2DArray, eCube, eCubeArray, e3D};
  const vk::ImageViewCreateInfo wanted{
      .image = image_,
      .viewType = kinds[static_cast<std::size_t>(type.dimension)],
      .format = vulkan_format(format),
      .subresourceRange = {aspect_of(format, type.channel), part.first_level, part.levels,
                           part.first_layer, part.layers}};
  return views_.try_emplace(key, device_.handle(), wanted).first->second;
}

vk::ImageAspectFlags aspect_of(const Format& format, Channel read_as) {
  using enum vk::ImageAspectFlagBits;
  return format.is_colour() ? eColor : read_as == Channel::u32 ? eStencil : eDepth;
}

vk::Sampler Samplers::operator[](const Sampling& sampling) {
  if (const auto found = made_.find(sampling); found != made_.end()) return found->second;
  using enum vk::SamplerAddressMode;
  constexpr std::array addresses{eClampToEdge, eRepeat, eMirroredRepeat};
  const vk::Filter filter = sampling.is_linear ? vk::Filter::eLinear : vk::Filter::eNearest;
  const vk::SamplerCreateInfo wanted{
      .magFilter = filter,
      .minFilter = filter,
      .mipmapMode = sampling.is_linear_between_levels ? vk::SamplerMipmapMode::eLinear
                                                      : vk::SamplerMipmapMode::eNearest,
      .addressModeU = addresses[sampling.address[0]],
      .addressModeV = addresses[sampling.address[1]],
      .addressModeW = addresses[sampling.address[2]],
      .compareEnable = sampling.compare != 0 ? vk::True : vk::False,
      .compareOp = static_cast<vk::CompareOp>(std::max(sampling.compare - 1, 0)),
      .maxLod = vk::LodClampNone};
  return made_.try_emplace(sampling, device_.handle(), wanted).first->second;
}

}  // namespace quire::backend::vulkan
