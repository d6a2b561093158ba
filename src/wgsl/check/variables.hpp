// Declarations of variables and values: `var`, `let`, `const` and `override`.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// Any declaration that is a statement.
void check_local(Context& context, const Declaration& declaration);

void check_const(Context& context, const Declaration& declaration);
void check_const_assert(Context& context, const Declaration& declaration);
void check_global_var(Context& context, const Declaration& declaration);
void check_override(Context& context, const Declaration& declaration);

/// Once every override is checked: ids differ, and each value that was given has an override.
void check_override_keys(Context& context);

}  // namespace quire::wgsl::check
