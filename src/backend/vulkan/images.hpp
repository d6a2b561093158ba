// Textures and samplers. quire's own images are in the general layout from their first use on, and
// an application's stay in the one that they came in.
#pragma once

#include <map>

#include "backend/vulkan/memory.hpp"

namespace quire::backend::vulkan {

/// It is freed at once when it goes, with its views.
class Image {
 public:
  Image(const Device& device, const TextureShape& shape, Uses uses);
  /// The application's.
  Image(const Device& device, VkImage image) : device_(device), image_(image) {}
  ~Image();
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  [[nodiscard]] VkImage handle() const { return image_; }
  vk::ImageView view(const Format& format, const TexturePart& part, const HandleType& type);

 private:
  const Device& device_;
  VkImage image_ = nullptr;
  VmaAllocation allocation_ = nullptr;
  std::map<std::tuple<TexturePart, Dimension, Channel>, vk::raii::ImageView> views_;
};

struct DeviceTexture : Texture {
  DeviceTexture(const std::shared_ptr<Device>& device, const TextureShape& shape, Uses uses)
      : Texture(shape, uses),
        image(device, std::make_shared<Image>(*device, shape, uses)),
        is_new(true) {}
  DeviceTexture(const std::shared_ptr<Device>& device, const sharing::ForeignTexture& foreign)
      : Texture(foreign.shape, foreign.uses),
        image(device, std::make_shared<Image>(*device, from_handle<VkImage>(foreign.handle))),
        layout(static_cast<vk::ImageLayout>(foreign.layout)) {}

  [[nodiscard]] u64 handle() const override { return to_handle(image.lent().handle()); }

  Retiring<Image> image;
  vk::ImageLayout layout = vk::ImageLayout::eGeneral;
  /// Until its first command, which puts it in that layout.
  bool is_new = false;
};

inline DeviceTexture& on_device(Texture* texture) { return static_cast<DeviceTexture&>(*texture); }

/// An image has no address, so it is given one that no memory can have.
inline Access access_to(const Texture& texture, bool writes) {
  constexpr u64 unmapped = u64{1} << 62;
  return {unmapped + texture.identity, unmapped + texture.identity + 1, writes};
}

vk::ImageAspectFlags aspect_of(const Format& format, Channel read_as);

/// There are fewer kinds than any device has room for, so they last as long as it does.
class Samplers {
 public:
  explicit Samplers(const Device& device) : device_(device) {}

  vk::Sampler operator[](const Sampling& sampling);

 private:
  const Device& device_;
  std::map<Sampling, vk::raii::Sampler> made_;
};

}  // namespace quire::backend::vulkan
