// Cuts a job's grid into slabs that can run apart. See support/parts.hpp.
#pragma once

#include "plan/job.hpp"
#include "support/parts.hpp"

namespace quire::plan {

std::vector<parts::Part> divide(const Program& program, const Job& job,
                                const parts::Chunks& chunks);

}  // namespace quire::plan
