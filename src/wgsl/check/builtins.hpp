#pragma once

#include "wgsl/check/operands.hpp"

namespace quire::wgsl::check {

/// Chooses the overload, and applies the rules that its types cannot express.
Operand check_builtin_call(Context& context, Op op, const Expression& call, Operands& arguments);

}  // namespace quire::wgsl::check
