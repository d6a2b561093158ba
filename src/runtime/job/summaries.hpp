// Finds out what is in the arrays that a kernel takes its indices from, for a plan that wants to
// know.
#pragma once

#include "runtime/job/call.hpp"

namespace quire::runtime {

/// By column. Nothing is told of one that an `earlier` job may yet write, or if memory is too
/// short.
Task<std::vector<plan::Summary>> summarize(Runtime& runtime, const Call& call,
                                           const plan::SummariesWanted& wanted,
                                           std::span<const plan::Job* const> earlier);

}  // namespace quire::runtime
