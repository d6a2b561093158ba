// For passes that change what memory holds.
#pragma once

#include "passes/passes.hpp"

namespace quire::passes {

/// Gives what is to replace a type that is neither an array nor a struct, in some address space.
/// The two have one size and alignment.
using Replacement = std::function<const Type*(const Type*, Space)>;

/// Replaces types throughout `globals`, keeping their layout, and gives whether it found any.
/// Pointers follow. The accesses are left for the caller to mend.
bool retype_globals(Module& module, const Values& globals, const Replacement& replace);

}  // namespace quire::passes
