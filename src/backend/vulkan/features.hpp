// The features of a Vulkan device that quire asks about.
#pragma once

#include "backend/vulkan/api.hpp"

namespace quire::backend::vulkan {

using Features = vk::StructureChain<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features,
                                    vk::PhysicalDeviceVulkan12Features,
                                    vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT,
                                    vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT,
                                    vk::PhysicalDeviceShaderFloatControls2FeaturesKHR,
                                    vk::PhysicalDeviceSubgroupSizeControlFeaturesEXT>;

/// Those that an application turned on, whichever structs it said so in.
Features enabled_features(const vk::DeviceCreateInfo& made_with);

}  // namespace quire::backend::vulkan
