// One Vulkan device, and one queue of it, for quire and the application.
//
// Each of quire's submissions has a full barrier at either end, so on that queue work takes effect
// in the order it was submitted, and the application needs no barrier for it. quire's has been
// submitted once `submit` returns. For other queues there are `signal` and `wait_for`.
#pragma once

#include <cstdint>
#include <mutex>
#include <string_view>
#include <vector>

#include <quire/quire.hpp>
#include <vulkan/vulkan_core.h>

namespace quire::vulkan {

struct Handles {
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
  VkInstance instance = nullptr;
  VkPhysicalDevice physical_device = nullptr;
  VkDevice device = nullptr;
  std::uint32_t queue_family = 0;
  VkQueue queue = nullptr;
};

/// Runs on the application's device, which must outlive all of quire's handles. `made_with` is what
/// vkCreateDevice was given, and tells which features may be used. quire needs Vulkan 1.2, with
/// bufferDeviceAddress, timelineSemaphore, uniformBufferStandardLayout and shaderInt64.
QUIRE_API Device adopt(const Handles& handles, const VkDeviceCreateInfo& made_with,
                       const DeviceOptions& options = {});

/// Opens a device to lend to the application. Its queue can draw, but not present.
QUIRE_API Device open(const DeviceOptions& options = {});

// The rest is for a device from one of those two.

QUIRE_API Handles handles(const Device& device);

/// Hold it while you use the queue, to which quire submits from any thread. It must not outlive
/// `device`.
QUIRE_API std::unique_lock<std::recursive_mutex> lock(const Device& device);

/// A value of a timeline semaphore. A binary semaphore has none.
struct Point {
  VkSemaphore semaphore = nullptr;
  std::uint64_t value = 0;
};

/// Submits the work called for so far, and gives the point that is reached when it is done.
QUIRE_API Point signal(const Device& device);
/// The work called for from now on starts after `point`, whose signal must have been submitted.
QUIRE_API void wait_for(const Device& device, Point point);

/// The application's buffer, made with SHADER_DEVICE_ADDRESS, or its image, which stays in
/// `layout`. Destroy it only after this and its views have gone, and `wait` has returned. The array
/// cannot change its size.
QUIRE_API AnyArray wrap(const Device& device, VkBuffer buffer, const VkBufferCreateInfo& made_with,
                        Element element);
QUIRE_API Texture wrap(const Device& device, VkImage image, const VkImageCreateInfo& made_with,
                       VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL);
template <Plain T>
Array<T> wrap(const Device& device, VkBuffer buffer, const VkBufferCreateInfo& made_with) {
  return Array<T>(wrap(device, buffer, made_with, element_of<T>));
}

/// For vertices, indices, indirect counts, storage and transfers, until `generation` changes. With
/// a label, a debugger shows them by that name.
QUIRE_API std::vector<Page<VkBuffer>> pages(const AnyArray& array, std::string_view label = {});
/// All of it, whatever part the handle is for. quire's own are in the general layout.
QUIRE_API VkImage image(const Texture& texture);

}  // namespace quire::vulkan
