#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// `=`, a compound assignment such as `+=`, or `++` or `--`.
void check_assignment(Context& context, const Statement& statement);

}  // namespace quire::wgsl::check
