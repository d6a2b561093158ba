#include "primitives/kernels.hpp"

#include <algorithm>

#include "embedded/common.hpp"
#include "embedded/compact.hpp"
#include "embedded/look_back.hpp"
#include "embedded/scan.hpp"
#include "embedded/sort.hpp"
#include "embedded/sort_by_ballots.hpp"
#include "embedded/sort_by_nibbles.hpp"
#include "embedded/with_subgroups.hpp"
#include "embedded/without_subgroups.hpp"

namespace quire::primitives {

namespace {

/// How often a tile looks for a note that is not there, before it does without.
constexpr u32 patience = 64;

/// For kernels that gain from large tiles.
u32 many_threads(const Capabilities& device) {
  const bool has_room = device.workgroup_bytes >= 32 * kibibyte &&
                        std::min(device.workgroup_invocations, device.workgroup_size[0]) >= 512;
  return device.dialect == Dialect::spirv && has_room ? 512 : 256;
}

}  // namespace

/// A scan by levels gains from more tiles resident at once, and one in a pass from fewer notes.
constexpr Tiled scan_by_levels{.file = embedded::scan, .items = 8};
constexpr Tiled scan_in_one_pass{.file = embedded::look_back, .items = 32};
constexpr Tiled compaction{.file = embedded::compact, .items = 1};

/// Large tiles make for fewer levels.
Tiled reduction_for(const Capabilities& device) {
  return {.file = embedded::scan, .items = 32, .threads = many_threads(device)};
}

/// Large tiles are written in longer runs.
Tiled sort_for(const Capabilities& device) {
  if (device.dialect == Dialect::spirv && device.features.subgroups)
    return {embedded::sort, embedded::sort_by_ballots, 16, many_threads(device)};
  const u32 items = device.workgroup_bytes >= 32 * kibibyte ? 16 : 8;
  return {embedded::sort, embedded::sort_by_nibbles, items};
}

Kernel kernel_for(const Device& device, const Tiled& tiled, const std::string& entry, Scalar scalar,
                  Operation operation) {
  const bool adds_floats =
      scalar == Scalar::f32 && operation == Operation::sum && tiled.file == embedded::scan;
  const std::string settings = fmt::format(
      "alias T = {}; const scalar = as_{}; const operation = {}; "
      "const items = {}u; const threads = {}u;\n",
      adds_floats ? "f32" : "u32", name_of(scalar), static_cast<int>(operation), tiled.items,
      tiled.threads);
  const auto source = [&] {
    const bool subgroups = std::ranges::count(device.adapter().features, "subgroups") > 0;
    return fmt::format("{}{}const patience = {}u;\n{}{}{}{}", subgroups ? "enable subgroups;" : "",
                       settings, patience, embedded::common,
                       subgroups ? embedded::with_subgroups : embedded::without_subgroups,
                       tiled.file, tiled.variant);
  };
  return detail::library_kernel(device, settings, entry, source);
}

Scalar scalar_of(Element element, std::string_view primitive) {
  const u32 bytes = element.bytes;
  const Scalar scalar = element.scalar;
  if (bytes != 4 || (scalar != Scalar::u32 && scalar != Scalar::i32 && scalar != Scalar::f32))
    fail("{} takes u32, i32 or f32, not {}", primitive, plan::describe(element));
  return scalar;
}

void check_reducible(u64 count, Reduction reduction) {
  if (count == 0 && reduction != Reduction::sum) fail("an empty array has no min or max");
}

}  // namespace quire::primitives
