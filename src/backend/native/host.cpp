#include "backend/native/host.hpp"

#include <algorithm>
#include <cstring>

#include <dlfcn.h>
#include <pthread.h>

#include "support/parallel.hpp"

namespace quire::backend::native {

void on_large_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 * mebibyte);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &work) == 0) {
    pthread_join(thread, nullptr);
  } else {
    work();
  }
  pthread_attr_destroy(&attributes);
}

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
