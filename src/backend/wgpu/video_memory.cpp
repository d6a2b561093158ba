#include "backend/wgpu/video_memory.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <vulkan/vulkan_core.h>

#include "os/process.hpp"

namespace quire::backend::wgpu {

u64 video_memory_bytes(u32 vendor, u32 device) {
  // The loader that wgpu-native has opened, if it is running on Vulkan.
  const os::Library loader = os::loaded_library(os::vulkan_loaders()[0]);
  if (!loader) return 0;
#define VULKAN(name) os::find_function<PFN_##name>(loader, #name)

  const VkInstanceCreateInfo options{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
  VkInstance instance = nullptr;
  if (VULKAN(vkCreateInstance)(&options, nullptr, &instance) != VK_SUCCESS) return 0;
  u32 count = 0;
  VULKAN(vkEnumeratePhysicalDevices)(instance, &count, nullptr);
  std::vector<VkPhysicalDevice> all(count);
  VULKAN(vkEnumeratePhysicalDevices)(instance, &count, all.data());

  u64 largest = 0;
  for (VkPhysicalDevice each : std::span(all).first(count)) {
    VkPhysicalDeviceProperties identity{};
    VULKAN(vkGetPhysicalDeviceProperties)(each, &identity);
    if (identity.vendorID != vendor || identity.deviceID != device) continue;
    VkPhysicalDeviceMemoryProperties memory{};
    VULKAN(vkGetPhysicalDeviceMemoryProperties)(each, &memory);
    for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
      if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
        largest = std::max<u64>(largest, heap.size);
    }
  }
  VULKAN(vkDestroyInstance)(instance, nullptr);
#undef VULKAN
  return largest;
}

}  // namespace quire::backend::wgpu
