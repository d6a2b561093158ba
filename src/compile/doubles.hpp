// The builtins of f64 that doubles.wgsl has in place of a device.
#pragma once

#include "ir/module.hpp"
#include "passes/driver.hpp"

namespace quire::compile {

/// Makes each use of one a call. It is not in a browser's build, which has no f64.
void link_doubles(ir::Module& module, const Capabilities& device, const passes::Observer& observer);

}  // namespace quire::compile
