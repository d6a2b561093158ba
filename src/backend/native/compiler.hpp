// Shader modules and pipelines.
#pragma once

#include "backend/backend.hpp"
#include "backend/native/handle.hpp"

namespace quire::backend::native {

struct NativePipeline : Pipeline {
  BindGroupLayoutHandle layout;
  ComputePipelineHandle handle;
};

/// `error` is where the device's error callback leaves its text. Gives null if that is not empty
/// afterwards.
std::shared_ptr<NativePipeline> build_pipeline(WGPUDevice device, const std::string& source,
                                               std::span<const SlotKind> slots,
                                               const std::string& error);

}  // namespace quire::backend::native
