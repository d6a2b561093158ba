// Shader modules and pipelines.
#pragma once

#include "backend/backend.hpp"
#include "backend/wgpu/handle.hpp"

namespace quire::backend::wgpu {

struct WgpuPipeline : Pipeline {
  BindGroupLayoutHandle layout;
  ComputePipelineHandle handle;
};

/// `error` is where the device's error callback leaves its text. Gives null if that is not empty
/// afterwards.
std::shared_ptr<WgpuPipeline> build_pipeline(WGPUDevice device, const Shader& shader,
                                             const std::string& error);

}  // namespace quire::backend::wgpu
