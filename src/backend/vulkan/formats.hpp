// Texture formats, as Vulkan has them.
#pragma once

#include "backend/vulkan/api.hpp"
#include "support/textures.hpp"

namespace quire::backend::vulkan {

vk::Format vulkan_format(const Format& format);

/// From what the driver says of it. The device's features and queues may allow less.
Uses uses_of(const Format& format, vk::FormatFeatureFlags features);

}  // namespace quire::backend::vulkan
