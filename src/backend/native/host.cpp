#include "backend/native/host.hpp"

#include <algorithm>
#include <cstring>

#include "support/parallel.hpp"

namespace quire::backend::native {

void copy_in_parallel(std::byte* to, const std::byte* from, u64 bytes) {
  constexpr u64 piece = 256 * kibibyte;
  parallel_for(divide_up(bytes, piece), [&](std::size_t i) {
    std::memcpy(to + i * piece, from + i * piece, std::min(piece, bytes - i * piece));
  });
}

std::filesystem::path own_folder() { return os::own_file().parent_path(); }

std::filesystem::path private_folder() { return own_folder() / QUIRE_PRIVATE_FOLDER; }

os::Library open_linked_library(const std::filesystem::path& file) {
  return os::open_library(weakly_canonical(file));
}

}  // namespace quire::backend::native
