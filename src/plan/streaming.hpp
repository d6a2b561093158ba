// Which host arrays pass through the device a window at a time.
#pragma once

#include "plan/placement.hpp"

namespace quire::plan {

/// Turns temporaries into streams where they would not fit in `free_bytes`, or are large enough for
/// overlapped transfers to pay. Throws if the job cannot be made to fit.
void choose_streams(const Program& program, const Job& job, const Capabilities& device,
                    u64 free_bytes, const Forced& forced, Placement& placement);

/// The most elements that a window of `groups` workgroups reaches.
u64 window_elements(const analysis::Linear& reach, u32 length, u64 groups);

}  // namespace quire::plan
