#include <cmath>
#include <numeric>

#include "bench.hpp"

namespace quire::bench {

namespace {

void measure_sum(const Device& gpu, unsigned power) {
  const Array<float> values = device_samples(gpu, scaled(power), 1);
  const std::string work = fmt::format("sum 2^{}", power);
  report(work, "quire", queued_seconds(gpu, [&] { std::ignore = sum_async(values); }));
  double exact = 0;
  for (u64 i = 0; i < values.size(); ++i) exact += hash(i, 1) >> 28;
  const double error = std::abs(sum(values) - exact) / exact;
  report(work, "relative error", error);
  if (error > 1e-6) fail("{}: the result is wrong", work);
}

void measure_scan(const Device& gpu, unsigned power) {
  const Array<u32> values = device_hashes(gpu, scaled(power), 1);
  const std::string work = fmt::format("scan 2^{}", power);
  report(work, "quire", queued_seconds(gpu, [&] { std::ignore = inclusive_scan(values); }));
  const std::vector<u32> sums = inclusive_scan(values).read();
  check(work, sums, [&](u64 i) { return (i > 0 ? sums[i - 1] : 0) + hash(i, 1); });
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
  const std::vector<u32> sorted = keys.read();
  u64 digest = 0;
  for (u64 i = 0; i < sorted.size(); ++i) digest += u64{hash(sorted[i], 0)} - hash(hash(i, 1), 0);
  if (digest != 0 || !std::ranges::is_sorted(sorted)) fail("{}: the result is wrong", work);
}

}  // namespace

void primitives() {
  const Device gpu;
  for (const unsigned power : {28, 31}) {
    measure_sum(gpu, power);
    measure_scan(gpu, power);
  }
  for (const unsigned power : {28, 30}) measure_sort(gpu, power);
}

}  // namespace quire::bench
