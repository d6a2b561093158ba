// The jobs of a reduction or a scan, level by level.
#pragma once

#include "primitives/recipe.hpp"
#include "primitives/tiles.hpp"

namespace quire::primitives {

// Both are for lines that have items.
void add_reduction(Recipe& recipe, const Tiler& tiler, Lines lines, Data source,
                   const Data& result);
void add_scan(Recipe& recipe, const Tiler& tiler, const Lines& lines, const Data& source,
              const Data& result, Scan kind, Holds holds = Holds::values);

/// The same for a list in host memory, which crosses to the device once, a window at a time.
/// Without `scan` it is a reduction.
Future<> stream_list(const Device& device, const Tiler& tiler, const Lines& list,
                     const HostArray& values, const HostArray& out, std::optional<Scan> scan);

}  // namespace quire::primitives
