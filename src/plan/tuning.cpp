#include "plan/tuning.hpp"

#include <algorithm>
#include <bit>

namespace quire::plan {

namespace {

/// Blocks of this many threads fill a GPU's cores, where 64 leave half of them idle.
constexpr u32 block_threads = 256;
/// Rows this long are read in whole lines of the cache. A block with more threads to make them so
/// leaves each too few registers, unless the kernel is small.
constexpr u32 row_threads = 32;
constexpr u32 most_block_threads = 512;

/// How often a thread repeats a brief kernel. More loads in flight help only where they can all be
/// made early, and the job fills the device many times over.
constexpr u32 fewest_repeats = 2;
constexpr u32 usual_repeats = 4;
constexpr u32 most_repeats = 8;
constexpr double fills_for_most_repeats = 2048;
/// With fewer, the last long blocks would leave the device idle for too much of the job.
constexpr double fills_for_long_repeats = 16;

/// The interior costs a second pipeline and more dispatches.
constexpr double fills_for_interior = 16;
/// Such a job takes longer than a second plan.
constexpr double fills_for_own_plan = 256;

u32 repeats_for(const Program& program, double fills, u32 preload_bytes) {
  const analysis::Facts& facts = program.facts();
  if (!facts.brief) {
    // Two in turn speed a binary search by an eighth, and hardly change others, where they may
    // slow counted loops. A kernel with atomics might be waiting for another workgroup.
    const bool stands_alone =
        !facts.cooperates &&
        std::ranges::none_of(facts.resources, &analysis::ResourceFacts::atomic);
    return facts.searches && facts.small && stands_alone && fills >= fills_for_long_repeats
               ? fewest_repeats
               : 1;
  }
  const bool has_records = std::ranges::any_of(program.resources(), [&](const Resource& resource) {
    return resource.array && resource.array->stride > preload_bytes;
  });
  if (has_records) return fewest_repeats;
  const bool all_near = std::ranges::none_of(
      facts.resources, [](const auto& one) { return one.indexed && !one.linear; });
  return all_near && fills >= fills_for_most_repeats ? most_repeats : usual_repeats;
}

}  // namespace

double fills_of(const Program& program, const Job& job, const Capabilities& device) {
  if (!job.groups) return 0;
  const auto [x, y, z] = program.entry_point().workgroup_size;
  return job.grid().volume() * (x * y * z) / static_cast<double>(device.resident_threads);
}

Tuning tune(const Program& program, const Job& job, const Capabilities& device) {
  Tuning tuning;
  const double fills = fills_of(program, job, device);
  if (fills < 1) return tuning;
  if (fills >= fills_for_interior) tuning.interior = Tuning::Interior::for_any_values;
  if (fills >= fills_for_own_plan) tuning.interior = Tuning::Interior::for_steady_values;

  // A row of several blocks, so that the last one's idle threads are few by comparison.
  const u32 most = std::max(job.groups.value()[0] / 4, 1U);
  const auto [x, y, z] = program.entry_point().workgroup_size;
  const analysis::Facts& facts = program.facts();
  u32 merge = block_threads / (x * y * z);
  if (facts.small)
    merge = std::max(merge, std::min(row_threads / x, most_block_threads / (x * y * z)));
  if (!facts.cooperates) tuning.merge = std::clamp(merge, 1U, std::bit_floor(most));

  const u32 repeats = repeats_for(program, fills, tuning.preload_bytes);
  if (fills >= 2 * repeats && tuning.merge * repeats <= most) tuning.repeats = repeats;
  return tuning;
}

}  // namespace quire::plan
