// Indices that move by a constant from one invocation to the next. A shader can work these out for
// itself, and they hold in every job, under any condition, and for a load that is made early.
#pragma once

#include "analysis/facts.hpp"
#include "analysis/ranges/terms.hpp"

namespace quire::analysis {

/// By term. `width` is the workgroup's on x.
std::vector<std::optional<Linear>> linear_forms(const Terms& terms, u32 width);

}  // namespace quire::analysis
