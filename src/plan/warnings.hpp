// What is allowed, but is unlikely to be what the user expects.
#pragma once

#include "plan/steps.hpp"

namespace quire::plan {

std::vector<Warning> warnings_for(const Program& program, const Capabilities& device);
std::vector<Warning> warnings_for(const Program& program, const Plan& plan);

}  // namespace quire::plan
