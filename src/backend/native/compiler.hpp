// Shader modules and pipelines, and naga's messages about them.
#pragma once

#include "backend/backend.hpp"
#include "backend/native/handle.hpp"

namespace quire::backend::native {

struct NativePipeline : Pipeline {
  BindGroupLayoutHandle layout;
  ComputePipelineHandle handle;
};

/// `error` is where the device's error callback leaves its text. Gives null if that is not empty
/// afterwards, or if there are no slots.
std::shared_ptr<NativePipeline> build_pipeline(WGPUDevice device, const std::string& source,
                                               std::span<const SlotKind> slots,
                                               const std::string& error);

/// The substance of one of wgpu's reports, and the position that it points to.
Diagnostic read_report(std::string_view report);

}  // namespace quire::backend::native
