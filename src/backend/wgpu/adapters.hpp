// Finding an adapter, and learning what it can do.
#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "backend/wgpu/library.hpp"

namespace quire::backend::wgpu {

struct FoundAdapter {
  const Functions* api;
  std::shared_ptr<WGPUInstanceImpl> instance;
  std::shared_ptr<WGPUAdapterImpl> adapter;
  Description description;
  /// What to ask the device for.
  WGPULimits limits{};
  std::vector<WGPUFeatureName> features;
  /// The vendor and the device.
  std::pair<u32, u32> pci_ids{};
};

std::vector<FoundAdapter> enumerate_adapters(const Functions& api);

/// With only the features and limits of the application's device.
FoundAdapter adapter_of(const Functions& api, const webgpu::Handles& handles);

/// The default memory limit.
u64 usable_memory_bytes(const FoundAdapter& found);

}  // namespace quire::backend::wgpu
