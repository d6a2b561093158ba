#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// Emits the body of the function being checked. `result` is null if it returns nothing.
void check_body(Context& context, const Declaration& function, const Type* result);

}  // namespace quire::wgsl::check
