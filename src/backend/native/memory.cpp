#include "backend/native/memory.hpp"

#include <algorithm>
#include <fstream>
#include <memory>
#include <span>
#include <vector>

#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

namespace quire::backend::native {

u64 machine_memory_bytes(const std::filesystem::path& root) {
  u64 least = static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(sysconf(_SC_PAGESIZE));
  // A line is "id:controllers:path", with no controllers in version 2 of control groups.
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find(",memory,") == std::string::npos) continue;
    // Any group above may have the limit, and a container often has its own mounted at the top.
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(path)) {
      folder /= part.relative_path();
      u64 limit = 0;
      if (std::ifstream(folder / (unified ? "memory.max" : "memory.limit_in_bytes")) >> limit)
        least = std::min(least, limit);
    }
  }
  return least;
}

u64 video_memory_bytes(u32 vendor, u32 device) {
  // The loader that wgpu-native has opened, if it is running on Vulkan.
  const std::unique_ptr<void, int (*)(void*)> loader(
      dlopen("libvulkan.so.1", RTLD_LAZY | RTLD_NOLOAD), dlclose);
  if (!loader) return 0;
#define VULKAN(name) reinterpret_cast<PFN_##name>(dlsym(loader.get(), #name))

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

}  // namespace quire::backend::native
