#pragma once

#include "wgsl/diagnostics.hpp"
#include "wgsl/syntax/tree.hpp"

namespace quire::wgsl::syntax {

/// The limits on nesting and on chains bound the tree's depth, so a walk over it may recurse.
Tree parse(Diagnostics& diagnostics);

}  // namespace quire::wgsl::syntax
