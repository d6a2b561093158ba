// What the native backends ask of the process that they are in.
#pragma once

#include <cstddef>

#include "os/process.hpp"
#include "support/numbers.hpp"

namespace quire::backend::native {

/// One thread moves a small part of what the link to a GPU can carry.
void copy_in_parallel(std::byte* to, const std::byte* from, u64 bytes);

/// Where quire's library is.
std::filesystem::path own_folder();

/// Where an installation keeps what that library loads.
std::filesystem::path private_folder();

/// Follows a link first, or the library would look beside the link for what it needs.
os::Library open_linked_library(const std::filesystem::path& file);

}  // namespace quire::backend::native
