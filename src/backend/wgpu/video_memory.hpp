#pragma once

#include "support/numbers.hpp"

namespace quire::backend::wgpu {

/// The largest heap on the GPU with these PCI ids, which WebGPU does not tell. 0 if it is not
/// known.
u64 video_memory_bytes(u32 vendor, u32 device);

}  // namespace quire::backend::wgpu
