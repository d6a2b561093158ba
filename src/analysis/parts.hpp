// What `analyze` is made of.
#pragma once

#include "analysis/facts.hpp"

namespace quire::analysis {

/// The entry point and all that it calls, each after its callees.
using Functions = std::span<ir::Function* const>;

/// What is written, read after what, and whether invocations work together.
void find_effects(const ir::Module& module, Functions functions, Facts& facts);

/// Which elements a workgroup can touch.
void find_indices(const ir::Module& module, Functions functions, Facts& facts);

void find_padding_read(Functions functions, Facts& facts);
void find_atomics(const ir::Module& module, Functions functions, Facts& facts);

/// About how deep branches nest once a driver has removed the calls and jumps.
u32 branch_depth(const ir::Module& module, Functions functions);

}  // namespace quire::analysis
