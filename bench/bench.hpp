// What the parts of the benchmark share. It prints a line "work<tab>measure<tab>value" for each
// figure, which run.py sets beside CUDA's.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <ranges>
#include <string>
#include <vector>

#include <quire/quire.hpp>

#include "support/numbers.hpp"
#include "support/parallel.hpp"

namespace quire::bench {

/// Sizes are divided by 2^shrink, for small devices.
inline unsigned shrink = 0;
inline u64 scaled(unsigned power) { return u64{1} << (power - shrink); }

inline void report(std::string_view work, std::string_view measure, double value) {
  fmt::print("{}\t{}\t{:.6g}\n", work, measure, value);
  std::fflush(stdout);
}

double seconds_for(auto&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return Seconds(std::chrono::steady_clock::now() - start).count();
}

/// The median of what `sample` gives, after one sample to warm up.
double median_of(int samples, auto&& sample) {
  sample();
  std::vector<double> values(static_cast<std::size_t>(samples));
  std::ranges::generate(values, sample);
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double median_seconds(int samples, auto&& work) {
  return median_of(samples, [&] { return seconds_for(work); });
}

/// The time for one of ten calls that are followed by one wait. A slow call is made alone.
double queued_seconds(auto& device, auto&& call) {
  const auto queue = [&](int calls) {
    return seconds_for([&] {
             for (int i = 0; i < calls; ++i) call();
             device.wait();
           }) /
           calls;
  };
  queue(1);
  if (queue(1) > 0.01) return median_of(3, [&] { return queue(1); });
  return median_of(5, [&] { return queue(10); });
}

/// An array is made at its size, or grown to it in steps.
enum class Made : std::uint8_t { whole, grown };
inline std::string_view measure_for(Made made) { return made == Made::whole ? "quire" : "grown"; }

template <class T>
Array<T> device_zeros(const Device& gpu, u64 count, Made made) {
  const Array<T> array = gpu.array<T>();
  const u64 steps = made == Made::whole ? 1 : 64;
  for (u64 step = 1; step <= steps; ++step) array.resize(count * step / steps);
  return array;
}

/// Test data. `pattern_of` makes the same on the device.
constexpr u32 hash(u64 index, u32 seed) {
  u32 x = (static_cast<u32>(index) + seed) * 0x9e3779b1U;
  x = (x ^ (x >> 15)) * 0x85ebca6bU;
  return x ^ (x >> 13);
}
/// Whole numbers, so that sums are exact.
constexpr float sample(u64 index, u32 seed) { return static_cast<float>(hash(index, seed) >> 28); }
Array<u32> device_hashes(const Device& gpu, u64 count, u32 seed);
Array<float> device_samples(const Device& gpu, u64 count, u32 seed, Made made = Made::whole);

/// Gives `each` the first index and the end of a piece.
void in_pieces(u64 count, auto&& each) {
  constexpr u64 piece = 1 << 18;
  parallel_for(divide_up(count, piece),
               [&](std::size_t p) { each(p * piece, std::min(count, (p + 1) * piece)); });
}

void in_parallel(u64 count, auto&& each) {
  in_pieces(count, [&](u64 first, u64 end) {
    for (u64 i = first; i < end; ++i) each(i);
  });
}

/// The sum of `term` over the indices, modulo 2^64.
u64 total_of(u64 count, auto&& term) {
  std::atomic<u64> total = 0;
  in_pieces(count, [&](u64 first, u64 end) {
    u64 subtotal = 0;
    for (u64 i = first; i < end; ++i) subtotal += term(i);
    total += subtotal;
  });
  return total;
}

inline std::vector<float> host_samples(u64 count, u32 seed) {
  std::vector<float> values(count);
  in_parallel(count, [&](u64 i) { values[i] = sample(i, seed); });
  return values;
}

/// Gives `each` the elements a part at a time, with the index of the part's first.
template <class T>
void read_in_parts(const Array<T>& array, auto&& each) {
  std::vector<T> part;
  for (u64 first = 0; first < array.size(); first += part.size()) {
    part.resize(std::min<u64>(array.size() - first, 1 << 26));
    array.read(first, part);
    each(part, first);
  }
}

void check(std::string_view work, const std::ranges::contiguous_range auto& values, auto&& expected,
           u64 first = 0) {
  const u64 wrong =
      total_of(values.size(), [&](u64 i) { return values[i] != expected(first + i) ? 1U : 0U; });
  if (wrong > 0) fail("{}: {} results are wrong", work, wrong);
}

template <class T>
void check(std::string_view work, const Array<T>& array, auto&& expected) {
  read_in_parts(array,
                [&](const std::vector<T>& part, u64 first) { check(work, part, expected, first); });
}

void front_end();
void limits();
void large_kernels();
void one_page_kernels();
void small_kernels();
void gathers();
void textures();
void transfers();
void streaming();
void growth();
void copies();
void sparse_updates();
void primitives();

}  // namespace quire::bench
