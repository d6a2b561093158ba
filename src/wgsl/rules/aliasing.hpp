// WGSL's alias analysis: a function is never given two ways to memory that it writes.
#pragma once

#include "ir/module.hpp"
#include "wgsl/rules/finding.hpp"

namespace quire::wgsl {

/// `functions` are all of the source's, each after its callees. The rule also counts what is done
/// by statements that control never reaches: `unreachable` has those of each function, by its id.
std::optional<Finding> find_aliased_pointers(const ir::Module& module,
                                             std::span<ir::Function* const> functions,
                                             std::span<const ir::Block> unreachable);

}  // namespace quire::wgsl
