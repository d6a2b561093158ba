// A Vulkan device that an application uses too. It has one queue, and each of quire's submissions
// is in order with all that comes before and after it there.
#pragma once

#include "backend/native/drivers.hpp"
#include "backend/vulkan/device.hpp"

namespace quire::backend::vulkan {

/// Throws, naming what the device was made without.
std::shared_ptr<Backend> adopt(const quire::vulkan::Handles& borrowed,
                               const VkDeviceCreateInfo& made_with);
native::Candidates find_adapters_to_lend();

/// Null unless it is a Vulkan backend whose device is shared.
Device* shared_device_of(Backend& backend);

}  // namespace quire::backend::vulkan
