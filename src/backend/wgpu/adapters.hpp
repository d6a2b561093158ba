// Finding an adapter, and learning what it can do.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "backend/wgpu/handle.hpp"

namespace quire::backend::wgpu {

struct Candidate {
  std::shared_ptr<WGPUInstanceImpl> instance;
  AdapterHandle adapter;
  Description description;
  /// What to ask the device for.
  WGPULimits limits{};
  std::vector<WGPUFeatureName> features;
  /// The vendor and the device.
  std::pair<u32, u32> pci_ids{};
};

/// By part of its name or its index. If `wanted` is empty, by QUIRE_DEVICE, or else the best.
Candidate choose_adapter(std::string wanted);

/// The default memory limit.
u64 usable_memory_bytes(const Candidate& candidate);

}  // namespace quire::backend::wgpu
