#include "backend/native/choice.hpp"
#include "backend/native/one_at_a_time.hpp"
#include "backend/vulkan/formats.hpp"
#include "backend/vulkan/images.hpp"
#include "backend/vulkan/sharing.hpp"
#include "interop/shared.hpp"

namespace quire::vulkan {

using backend::vulkan::Lane;
using detail::Access;

namespace {

backend::vulkan::Device& shared_device(const Device& device) {
  backend::vulkan::Device* const shared =
      backend::vulkan::shared_device_of(interop::backend_of(device));
  if (shared == nullptr) interop::refuse_unshared("quire::vulkan");
  return *shared;
}

/// Calls `then` once the queue has all the earlier calls' work, and before it has any later one's.
void after_submitting(const Device& device, const std::function<void()>& then) {
  Access::start(Access::engine(device), [&then](runtime::Runtime& runtime) -> runtime::Task<> {
    co_await detail::hand_over(runtime);
    try {
      then();
    } catch (const vk::SystemError& error) {
      // Not `give_up`, which would leave quire's objects on a device that is about to be destroyed.
      runtime.context.scheduler.fail(error.what());
    }
  }).get();
}

Uses uses_if(u32 flags, u32 flag, Uses uses) { return (flags & flag) != 0 ? uses : 0; }

Uses uses_in(VkImageLayout layout) {
  if (layout == VK_IMAGE_LAYOUT_GENERAL) return use::all;
  constexpr std::array for_sampling{
      VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL,
      VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL, VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL};
  if (std::ranges::count(for_sampling, layout) == 0)
    fail("an image must be in the general layout, or else in one for shaders to read");
  return use::sampled | use::filtered | use::cube;
}

}  // namespace

Device adopt(const Handles& handles, const VkDeviceCreateInfo& made_with,
             const DeviceOptions& options) {
  if (handles.get_instance_proc_addr == nullptr || handles.instance == nullptr ||
      handles.physical_device == nullptr || handles.device == nullptr || handles.queue == nullptr) {
    fail("one of the application's Vulkan handles is null");
  }
  return interop::device_on(
      [&] { return backend::native::one_at_a_time(backend::vulkan::adopt(handles, made_with)); },
      options);
}

Device open(const DeviceOptions& options) {
  return interop::device_on(
      [&] {
        return backend::native::open_with({"vulkan", backend::vulkan::find_adapters_to_lend},
                                          options);
      },
      options);
}

Handles handles(const Device& device) {
  const backend::vulkan::Device& shared = shared_device(device);
  const backend::vulkan::Physical& physical = shared.physical();
  return {physical.instance->loader.getDispatcher()->vkGetInstanceProcAddr,
          *physical.instance->handle,
          *physical.handle,
          *shared.handle(),
          physical.compute_family,
          shared.queue(Lane::compute)};
}

std::unique_lock<std::recursive_mutex> lock(const Device& device) {
  shared_device(device);
  return Access::engine(device)->lock();
}

Point signal(const Device& device) {
  const backend::vulkan::Device& shared = shared_device(device);
  Point point{shared.timeline(Lane::compute)};
  after_submitting(device, [&] { point.value = shared.next_ticket(Lane::compute) - 1; });
  return point;
}

void wait_for(const Device& device, Point point) {
  if (point.semaphore == nullptr) fail("the semaphore is null");
  backend::vulkan::Device& shared = shared_device(device);
  after_submitting(device, [&] { shared.wait_for(point.semaphore, point.value); });
}

AnyArray wrap(const Device& device, VkBuffer buffer, const VkBufferCreateInfo& made_with,
              Element element) {
  shared_device(device);
  if (buffer == nullptr) fail("the buffer is null");
  if ((made_with.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) == 0)
    fail("a buffer needs the usage SHADER_DEVICE_ADDRESS for quire to wrap it");
  const Uses uses = use::storage | use::uniform |
                    uses_if(made_with.usage, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, use::copy_from) |
                    uses_if(made_with.usage, VK_BUFFER_USAGE_TRANSFER_DST_BIT, use::copy_to);
  return sharing::wrap(device, {sharing::to_handle(buffer), made_with.size, uses}, element);
}

Texture wrap(const Device& device, VkImage image, const VkImageCreateInfo& made_with,
             VkImageLayout layout) {
  shared_device(device);
  if (image == nullptr) fail("the image is null");
  const std::span all = formats();
  const auto format = std::ranges::find(all, static_cast<vk::Format>(made_with.format),
                                        backend::vulkan::vulkan_format);
  if (format == all.end())
    fail("VkFormat {} is not one that WGSL can read", static_cast<int>(made_with.format));
  // What a format allows is known only for the optimal kind.
  if (made_with.tiling == VK_IMAGE_TILING_LINEAR)
    fail("an image with linear tiling cannot be wrapped");
  const VkImageUsageFlags usage = made_with.usage;
  const Uses uses = uses_if(usage, VK_IMAGE_USAGE_TRANSFER_SRC_BIT, use::copy_from) |
                    uses_if(usage, VK_IMAGE_USAGE_TRANSFER_DST_BIT, use::copy_to) |
                    uses_if(usage, VK_IMAGE_USAGE_SAMPLED_BIT, use::sampled | use::filtered) |
                    uses_if(usage, VK_IMAGE_USAGE_STORAGE_BIT, use::any_storage) |
                    uses_if(made_with.flags, VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT, use::cube);
  const auto [width, height, depth] = made_with.extent;
  const TextureShape shape{&*format,
                           made_with.imageType + 1U,
                           {width, height, depth},
                           made_with.arrayLayers,
                           made_with.mipLevels,
                           static_cast<u32>(made_with.samples)};
  Texture texture =
      sharing::wrap(device, {sharing::to_handle(image), shape,
                             static_cast<Uses>(uses & uses_in(layout)), static_cast<u32>(layout)});
  if (backend::vulkan::on_device(Access::shared_state(texture)->object.get()).layout !=
      static_cast<vk::ImageLayout>(layout))
    fail(
        "quire already has this image, in another layout; drop that Texture and call `wait` first");
  return texture;
}

std::vector<Page<VkBuffer>> pages(const AnyArray& array, std::string_view label) {
  shared_device(array.device());
  return interop::pages_of<VkBuffer>(array, label);
}

VkImage image(const Texture& texture) {
  shared_device(texture.device());
  return sharing::from_handle<VkImage>(sharing::handle_of(texture));
}

}  // namespace quire::vulkan
