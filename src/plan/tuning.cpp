#include "plan/tuning.hpp"

#include <algorithm>
#include <bit>

namespace quire::plan {

namespace {

/// Blocks of this many threads fill a GPU's cores, where 64 leave half of them idle.
constexpr u32 block_threads = 256;

/// How often a thread repeats a brief kernel. More loads in flight help only where they can all be
/// made early, and the job fills the device many times over.
constexpr u32 fewest_repeats = 2;
constexpr u32 usual_repeats = 4;
constexpr u32 most_repeats = 8;
constexpr double fills_for_most_repeats = 2048;

/// The interior costs a second pipeline and more dispatches.
constexpr double fills_for_interior = 16;
/// Such a job takes longer than a second plan.
constexpr double fills_for_own_plan = 256;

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
  tuning.merge = std::clamp(block_threads / (x * y * z), 1U, std::bit_floor(most));

  const bool all_near = std::ranges::none_of(
      program.facts().resources, [](const auto& facts) { return facts.indexed && !facts.linear; });
  const bool has_records = std::ranges::any_of(program.resources(), [&](const Resource& resource) {
    return resource.array && resource.array->stride > tuning.preload_bytes;
  });
  const u32 repeats = has_records                                   ? fewest_repeats
                      : all_near && fills >= fills_for_most_repeats ? most_repeats
                                                                    : usual_repeats;
  if (program.facts().brief && fills >= 2 * repeats && tuning.merge * repeats <= most)
    tuning.repeats = repeats;
  return tuning;
}

}  // namespace quire::plan
