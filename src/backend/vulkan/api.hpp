// Vulkan's C++ bindings, which free what they make and throw
// vk::SystemError for every error. backend.cpp lets none of those escape.
#pragma once

#define VK_NO_PROTOTYPES
#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SMART_HANDLE
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <vulkan/vulkan_raii.hpp>

#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_STATS_STRING_ENABLED 0
#include <quire/vulkan.hpp>
#include <vk_mem_alloc.h>

namespace quire::backend::vulkan {

/// The first with buffer addresses and timeline semaphores.
inline constexpr std::uint32_t api_version = VK_API_VERSION_1_2;

/// How memory is given to CUDA.
inline constexpr auto exported_memory = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd;

/// One of those objects, unless it is the application's.
template <class T>
struct MaybeBorrowed : T {
  MaybeBorrowed(T object, bool is_borrowed) : T(std::move(object)), is_borrowed(is_borrowed) {}
  MaybeBorrowed(const MaybeBorrowed&) = delete;
  MaybeBorrowed& operator=(const MaybeBorrowed&) = delete;
  ~MaybeBorrowed() {
    if (is_borrowed) T::release();
  }

  bool is_borrowed;
};

}  // namespace quire::backend::vulkan
