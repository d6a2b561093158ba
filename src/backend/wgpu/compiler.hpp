// Shader modules and pipelines.
#pragma once

#include "backend/wgpu/objects.hpp"

namespace quire::backend::wgpu {

/// Any thread may call it. The result is of use only if the device reports no error.
std::shared_ptr<WgpuPipeline> build_pipeline(const Functions& api, WGPUDevice device,
                                             const Shader& shader);

}  // namespace quire::backend::wgpu
