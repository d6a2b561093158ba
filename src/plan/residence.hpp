// Where each resource's bytes are while a job runs.
#pragma once

#include "plan/steps.hpp"

namespace quire::plan {

struct Residence {
  /// The newest copy of the bound bytes, in order. For a streamed array, the elements are those in
  /// host memory.
  std::vector<Place> parts{};
  /// What to bind to a `whole` slot, and to `page` slots. A streamed array's one page is its
  /// window.
  Place whole{};
  std::vector<Place> pages{};
  /// A streamed array's other window, if it has two, or else what its margins pass through.
  Place second{};
};

/// The bound bytes, where the user has them.
Place origin_of(const Job::Bound& bound);

/// Adds to the plan the scratch that its placement needs, and its pagings.
std::vector<Residence> settle_resources(const Program& program, const Capabilities& device,
                                        Plan& plan);

/// Scratch in one page, all of which can be bound.
Place add_scratch(Plan& plan, std::string name, u64 used_bytes, u64 least_bytes = 0);

/// Adds the steps that bring `bytes` from one list of parts to another, each entered at an offset.
/// Host memory is never moved to itself.
void add_moves(Steps& steps, const std::vector<Place>& from, u64 from_offset,
               const std::vector<Place>& to, u64 to_offset, u64 bytes);

}  // namespace quire::plan
