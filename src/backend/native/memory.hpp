#pragma once

#include <filesystem>

#include "support/numbers.hpp"

namespace quire::backend::native {

/// The machine's, or the container's if that is less. Tests give a `root` other than the system's.
u64 machine_memory_bytes(const std::filesystem::path& root = "/");

/// The largest heap on the GPU with these PCI ids, which WebGPU does not tell. 0 if it is not
/// known.
u64 video_memory_bytes(u32 vendor, u32 device);

}  // namespace quire::backend::native
