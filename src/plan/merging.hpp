// Puts together what the parts of a job did, each to its own copy of a resource.
//
// In a race-free kernel at most one part changes a scalar, unless it is an atomic's. So whatever
// differs from the start is taken, and an atomic that several have changed is combined.
#pragma once

#include "plan/job.hpp"

namespace quire::plan {

/// Throws, naming the access, if the parts would have to see each other's atomics.
void check_mergeable(const Program& program, const Job& job, u32 resource, bool share_elements);

/// As `parts::merge`.
void merge(const Program& program, u32 resource, u64 offset, std::span<const std::byte> base,
           std::span<std::byte> ours, std::span<const std::byte> theirs);

}  // namespace quire::plan
