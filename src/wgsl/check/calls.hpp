// Calls of the author's functions, of builtin functions and of types.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

Operand check_call_for_value(Context& context, const Expression& call);
void check_call_for_effect(Context& context, const Expression& call);

}  // namespace quire::wgsl::check
