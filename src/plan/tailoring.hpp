// The sizes that a tailored job's shaders take as constants.
#pragma once

#include "plan/job.hpp"

namespace quire::plan {

/// An array's length if the kernel asks for it, and the steady integers of a uniform.
passes::Sizes sizes_of(const Program& program, u32 resource, const Job::Bound& bound);

}  // namespace quire::plan
