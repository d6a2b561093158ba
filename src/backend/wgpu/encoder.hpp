#pragma once

#include "backend/wgpu/objects.hpp"

namespace quire::backend::wgpu {

/// `clock` has two timestamps, if any command needs them.
Handle<WGPUCommandBuffer> encode(const Functions& api, WGPUDevice device, WGPUQuerySet clock,
                                 std::span<const Command> commands);

}  // namespace quire::backend::wgpu
