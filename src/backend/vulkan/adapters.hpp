// Finding the physical devices that can reach memory by address, and learning what they can do.
#pragma once

#include "backend/backend.hpp"
#include "backend/vulkan/features.hpp"
#include "backend/vulkan/instance.hpp"

namespace quire::backend::vulkan {

/// How the device is to be had.
struct Terms {
  /// Then it has one queue.
  bool is_shared = false;
  /// For the application's device: how it was made, and that queue's family.
  const vk::DeviceCreateInfo* made_with = nullptr;
  u32 family = 0;
};

struct Physical {
  std::shared_ptr<Instance> instance;
  vk::raii::PhysicalDevice handle;
  /// All but its `memory_bytes`.
  Description description{};
  /// What to ask the device for.
  std::vector<const char*> extensions{};
  Features features{};

  bool is_shared = false;
  u32 compute_family = 0;
  /// Only a queue that can draw can copy depth. It is the same family if there is none.
  u32 graphics_family = 0;
  /// The size of a subgroup where full ones can be asked for, or else 0.
  u32 full_subgroup = 0;
  u32 most_allocations = 0;
  bool has_budget = false;
  /// Whether its memory and semaphores can be exported to CUDA.
  bool has_exports = false;
};

/// Or else the name of something that quire needs, and that it lacks.
std::variant<Physical, std::string> inspect(const std::shared_ptr<Instance>& instance,
                                            const vk::raii::PhysicalDevice& handle,
                                            const Terms& terms);

}  // namespace quire::backend::vulkan
