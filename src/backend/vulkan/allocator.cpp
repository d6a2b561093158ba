// VulkanMemoryAllocator's own code.

#define VMA_IMPLEMENTATION
#include "backend/vulkan/api.hpp"
