#include "backend/native/host.hpp"

#include <algorithm>
#include <cstring>

#include <dlfcn.h>
#include <pthread.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "support/parallel.hpp"

namespace quire::backend::native {

namespace {

/// Less than this may well be in the cache when it is wanted.
constexpr u64 least_streamed_bytes = 4 * mebibyte;

void in_pieces(std::byte* to, const std::byte* from, u64 bytes, auto&& copy) {
  constexpr u64 piece = 256 * kibibyte;
  parallel_for(divide_up(bytes, piece), [&](std::size_t i) {
    copy(to + i * piece, from + i * piece, std::min(piece, bytes - i * piece));
  });
}

void stream_bytes(std::byte* to, const std::byte* from, u64 bytes) {
  u64 done = 0;
#ifdef __SSE2__
  constexpr u64 width = sizeof(__m128i);
  done = std::min<u64>(-reinterpret_cast<std::uintptr_t>(to) % width, bytes);
  std::memcpy(to, from, done);
  for (; done + width <= bytes; done += width) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace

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
  in_pieces(to, from, bytes, std::memcpy);
}

void copy_past_cache(std::byte* to, const std::byte* from, u64 bytes) {
  if (bytes < least_streamed_bytes) return copy_in_parallel(to, from, bytes);
  in_pieces(to, from, bytes, stream_bytes);
}

std::filesystem::path own_folder() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&own_folder), &library);
  std::error_code missing;
  return std::filesystem::canonical(library.dli_fname, missing).parent_path();
}

std::filesystem::path private_folder() { return own_folder() / QUIRE_PRIVATE_FOLDER; }

}  // namespace quire::backend::native
