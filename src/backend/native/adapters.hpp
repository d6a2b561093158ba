// Finding an adapter, and learning what it can do.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "backend/native/handle.hpp"

namespace quire::backend::native {

struct Candidate {
  std::shared_ptr<WGPUInstanceImpl> instance;
  AdapterHandle adapter;
  Description description;
  /// What to ask the device for.
  WGPULimits limits{};
  std::vector<WGPUFeatureName> features;
};

/// By part of its name or its index. If `wanted` is empty, by QUIRE_DEVICE, or else the best.
Candidate choose_adapter(std::string wanted);

}  // namespace quire::backend::native
