// Checks the invariants of module.hpp and operations.hpp, so that a pass that breaks one is caught
// there and not by a device's compiler.
#pragma once

#include "ir/module.hpp"

namespace quire::ir {

/// Throws an error of kind `internal` at the first fault in the bindings or in what the entry point
/// reaches. It allows code that never runs, and operations on constants alone.
void validate(const Module& module);

}  // namespace quire::ir
