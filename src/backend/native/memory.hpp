#pragma once

#include <filesystem>

#include "support/numbers.hpp"

namespace quire::backend::native {

/// The machine's, or the container's if that is less. Tests give a `root` other than the system's.
u64 machine_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace quire::backend::native
