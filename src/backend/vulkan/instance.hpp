// Vulkan's loader, and through it the machine's drivers.
#pragma once

#include "backend/vulkan/api.hpp"
#include "os/process.hpp"

namespace quire::backend::vulkan {

struct Instance {
  /// With `has_labels`, objects can be named for a debugger.
  explicit Instance(bool has_labels);
  /// The application's.
  Instance(PFN_vkGetInstanceProcAddr get_proc_addr, VkInstance instance);

  os::Library library;
  os::Library cpu_driver;
  vk::raii::Context loader;
  MaybeBorrowed<vk::raii::Instance> handle;
};

/// Those of an instance or a device that are wanted, as far as they are there.
struct Extensions {
  /// Gives whether it is there.
  bool take(const char* name);

  std::vector<vk::ExtensionProperties> present;
  std::vector<const char*> taken{};
};

}  // namespace quire::backend::vulkan
