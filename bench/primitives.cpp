#include <cmath>
#include <numeric>

#include "bench.hpp"

namespace quire::bench {

namespace {

void measure_sum(const Device& gpu, unsigned power) {
  const Array<float> values = device_samples(gpu, scaled(power), 1);
  const std::string work = fmt::format("sum 2^{}", power);
  report(work, "quire", queued_seconds(gpu, [&] { std::ignore = sum_async(values); }));
  const auto exact =
      static_cast<double>(total_of(values.size(), [](u64 i) { return hash(i, 1) >> 28; }));
  const double error = std::abs(sum(values) - exact) / exact;
  report(work, "relative error", error);
  if (error > 1e-6) fail("{}: the result is wrong", work);
}

void measure_sums_along(const Device& gpu, int axis) {
  const u64 side = u64{16384} >> (shrink / 2);
  const Array<float> values = device_samples(gpu, side * side, 1);
  const Axis along({side, side}, axis);
  const std::string work = fmt::format("sum 16384^2 along axis {}", axis);
  report(work, "quire", queued_seconds(gpu, [&] { std::ignore = sum_async(values, along); }));
  const std::vector<float> sums = sum(values, along).read();
  check(work, sums, [&](u64 line) {
    float exact = 0;
    for (u64 i = 0; i < side; ++i)
      exact += sample(axis == 0 ? i * side + line : line * side + i, 1);
    return exact;
  });
}

void measure_argmin(const Device& gpu) {
  const Array<float> values = device_samples(gpu, scaled(28), 1);
  const u64 first = values.size() / 3;
  for (const u64 index : {first, 2 * first}) values.write(index, std::array{-1.0F});
  report("argmin 2^28", "quire", queued_seconds(gpu, [&] { std::ignore = argmin_async(values); }));
  if (argmin(values) != first) fail("argmin 2^28: the result is wrong");
}

void measure_scan(const Device& gpu, unsigned power) {
  const Array<u32> values = device_hashes(gpu, scaled(power), 1);
  const std::string work = fmt::format("scan 2^{}", power);
  report(work, "quire", queued_seconds(gpu, [&] { std::ignore = inclusive_scan(values); }));
  u32 before = 0;
  read_in_parts(inclusive_scan(values), [&](const std::vector<u32>& sums, u64 first) {
    check(work, sums, [&](u64 i) { return (i > 0 ? sums[i - 1] : before) + hash(first + i, 1); });
    before = sums.back();
  });
}

void measure_sort(const Device& gpu, unsigned power) {
  const Array<u32> unsorted = device_hashes(gpu, scaled(power), 1);
  const Array<u32> keys = gpu.array<u32>(unsorted.size());
  const std::string work = fmt::format("sort 2^{}", power);
  // With the copy, as cupy.sort makes one.
  report(work, "quire", queued_seconds(gpu, [&] {
           keys.copy_from(unsorted);
           sort(keys);
         }));
  // In order, and with a digest that no order changes.
  u32 before = 0;
  u64 digest = 0;
  read_in_parts(keys, [&](const std::vector<u32>& sorted, u64) {
    check(work, sorted, [&](u64 i) { return std::max(i > 0 ? sorted[i - 1] : before, sorted[i]); });
    digest += total_of(sorted.size(), [&](u64 i) { return hash(sorted[i], 0); });
    before = sorted.back();
  });
  if (digest != total_of(keys.size(), [](u64 i) { return hash(hash(i, 1), 0); }))
    fail("{}: the keys have changed", work);
}

}  // namespace

void primitives() {
  const Device gpu;
  for (const unsigned power : {28, 31}) {
    measure_sum(gpu, power);
    measure_scan(gpu, power);
  }
  for (const int axis : {0, 1}) measure_sums_along(gpu, axis);
  measure_argmin(gpu);
  for (const unsigned power : {28, 30}) measure_sort(gpu, power);
}

}  // namespace quire::bench
