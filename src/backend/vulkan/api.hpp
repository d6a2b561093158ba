// Vulkan's C++ bindings, which load the loader at run time, free what they make and throw
// vk::SystemError for every error. backend.cpp lets none of those escape.
#pragma once

#define VK_NO_PROTOTYPES
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan_raii.hpp>

#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_STATS_STRING_ENABLED 0
#include <vk_mem_alloc.h>

namespace quire::backend::vulkan {

/// The first with buffer addresses and timeline semaphores.
inline constexpr std::uint32_t api_version = VK_API_VERSION_1_2;

}  // namespace quire::backend::vulkan
