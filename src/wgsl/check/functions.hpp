#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// Its attributes, its signature and its body.
void check_function(Context& context, const Declaration& declaration);

}  // namespace quire::wgsl::check
