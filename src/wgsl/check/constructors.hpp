#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// A call whose name is a type: a zero value, a conversion, or a value made from its parts.
Operand check_constructor(Context& context, const Expression& call, std::span<Operand> arguments);

}  // namespace quire::wgsl::check
