// `print` and `assert`, which are quire's own.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// Whether it names one of the two, and the author has declared nothing of that name.
bool is_print_or_assert(const Expression& called);

void check_print_or_assert(Context& context, const Expression& call);

}  // namespace quire::wgsl::check
