#include "backend/native/host.hpp"

#include <algorithm>
#include <cstring>

#include <dlfcn.h>

#include "support/parallel.hpp"

namespace quire::backend::native {

void copy_in_parallel(std::byte* to, const std::byte* from, u64 bytes) {
  constexpr u64 piece = 256 * kibibyte;
  parallel_for(divide_up(bytes, piece), [&](std::size_t i) {
    std::memcpy(to + i * piece, from + i * piece, std::min(piece, bytes - i * piece));
  });
}

std::filesystem::path own_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&own_folder), &library);
  std::error_code missing;
  return std::filesystem::canonical(library.dli_fname, missing).parent_path();
}

std::filesystem::path private_folder() { return own_folder() / QUIRE_PRIVATE_FOLDER; }

}  // namespace quire::backend::native
