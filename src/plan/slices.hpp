// The parts of a dispatch that would hold the device for too long.
#pragma once

#include "plan/steps.hpp"

namespace quire::plan {

/// For a dispatch whose grid is known, without those that only fill its last row.
u64 blocks_in(const step::Dispatch& dispatch, const passes::Shape& shape);

/// At least one and at most `most` of the blocks that follow the first `done`, as a dispatch.
step::Dispatch slice_of(const step::Dispatch& whole, const passes::Shape& shape, u64 done,
                        u64 most);

}  // namespace quire::plan
