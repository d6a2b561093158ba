// Tells the author why a builtin is not called uniformly.
#pragma once

#include "wgsl/rules/uniformity_summary.hpp"

namespace quire::wgsl::uniformity {

/// The notes lead from the builtin out through its callers, and back to the value's source.
Finding explain(const Failure& failure);

}  // namespace quire::wgsl::uniformity
