// Which bindings are used where they are, and which through another or as a copy.
#pragma once

#include "plan/home.hpp"

namespace quire::plan {

/// As if the device had room for all.
std::vector<Home> place(const Program& program, const Job& job, const Capabilities& device);

/// Leaves in host memory the small arrays that cross the link only about once whoever moves them.
void spare_copies(const Program& program, const Job& job, const Capabilities& device,
                  std::vector<Home>& homes);

}  // namespace quire::plan
