// WGSL's alias analysis: a function is never given two ways to memory that it writes.
#pragma once

#include "ir/module.hpp"
#include "wgsl/rules/finding.hpp"

namespace quire::wgsl {

/// `functions` are all of the source's, each after its callees.
std::optional<Finding> find_aliased_pointers(const ir::Module& module,
                                             std::span<ir::Function* const> functions);

}  // namespace quire::wgsl
