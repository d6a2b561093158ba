// Jobs that keep the rules, but whose answer is unlikely to be the one that was meant.
#pragma once

#include "plan/steps.hpp"

namespace quire::plan {

std::vector<Warning> traps_in(const Program& program, const Job& job);

/// Names an array of which only a larger grid would reach some elements. Empty if there is none.
std::string missed_by_grid(const Program& program, const Job& job);

}  // namespace quire::plan
