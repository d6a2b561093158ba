#include "backend/vulkan/instance.hpp"

#include <algorithm>

#include "backend/native/cpu_driver.hpp"
#include "support/numbers.hpp"

namespace quire::backend::vulkan {

namespace {

os::Library open_loader() {
  std::string reason;
  for (const char* name : os::vulkan_loaders()) {
    try {
      return os::open_library(name);
    } catch (const Error& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  fail("the Vulkan loader could not be loaded: {}", reason);
}

vk::raii::Instance make_instance(const vk::raii::Context& loader, const os::Library& cpu_driver,
                                 bool has_labels) {
  const vk::ApplicationInfo application{.pEngineName = "quire", .apiVersion = vk::ApiVersion13};
  vk::InstanceCreateInfo options{.pApplicationInfo = &application};
  Extensions extensions{loader.enumerateInstanceExtensionProperties()};
  if (has_labels) extensions.take(vk::EXTDebugUtilsExtensionName);
  // Without it the loader hides MoltenVK.
  if (extensions.take(vk::KHRPortabilityEnumerationExtensionName))
    options.flags = vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;

  vk::DirectDriverLoadingInfoLUNARG driver;
  const vk::DirectDriverLoadingListLUNARG drivers{
      .mode = vk::DirectDriverLoadingModeLUNARG::eInclusive, .driverCount = 1, .pDrivers = &driver};
  if (cpu_driver && extensions.take(vk::LUNARGDirectDriverLoadingExtensionName)) {
    driver.pfnGetInstanceProcAddr = os::find_function<decltype(driver.pfnGetInstanceProcAddr)>(
        cpu_driver, "vk_icdGetInstanceProcAddr");
    options.pNext = &drivers;
  }
  options.enabledExtensionCount = narrow<u32>(extensions.taken.size());
  options.ppEnabledExtensionNames = extensions.taken.data();
  try {
    return {loader, options};
  } catch (const vk::IncompatibleDriverError&) {
    fail("the loader found no driver");
  }
}

}  // namespace

Instance::Instance(bool has_labels)
    : library(open_loader()),
      cpu_driver(native::load_cpu_driver()),
      loader(os::find_function<PFN_vkGetInstanceProcAddr>(library, "vkGetInstanceProcAddr")),
      handle(make_instance(loader, cpu_driver, has_labels), false) {}

Instance::Instance(PFN_vkGetInstanceProcAddr get_proc_addr, VkInstance instance)
    : loader(get_proc_addr), handle({loader, instance}, true) {}

bool Extensions::take(const char* name) {
  const bool is_there = std::ranges::any_of(present, [&](const vk::ExtensionProperties& one) {
    return std::string_view(one.extensionName) == name;
  });
  if (is_there) taken.push_back(name);
  return is_there;
}

}  // namespace quire::backend::vulkan
