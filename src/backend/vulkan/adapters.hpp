// Finding the physical devices that can reach memory by address, and learning what they can do.
#pragma once

#include "backend/backend.hpp"
#include "backend/vulkan/api.hpp"

namespace quire::backend::vulkan {

struct Instance {
  Instance();

  vk::raii::Context loader;
  vk::raii::Instance handle;
};

using Features = vk::StructureChain<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                                    vk::PhysicalDeviceVulkan12Features,
                                    vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT,
                                    vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT,
                                    vk::PhysicalDeviceShaderFloatControls2FeaturesKHR,
                                    vk::PhysicalDeviceSubgroupSizeControlFeaturesEXT>;

struct Physical {
  std::shared_ptr<Instance> instance;
  vk::raii::PhysicalDevice handle;
  /// All but its `memory_bytes`.
  Description description{};
  /// What to ask the device for.
  std::vector<const char*> extensions{};
  Features features{};

  u32 compute_family = 0;
  /// The size of a subgroup where full ones can be asked for, or else 0.
  u32 full_subgroup = 0;
  u32 most_allocations = 0;
  bool has_budget = false;
};

/// Nothing if it lacks what quire needs.
std::optional<Physical> inspect(const std::shared_ptr<Instance>& instance,
                                const vk::raii::PhysicalDevice& handle);

}  // namespace quire::backend::vulkan
