// WGSL for a browser or for wgpu-native. The passes have left nothing to decide but how to spell
// it.
#pragma once

#include <string>

#include "ir/module.hpp"
#include "support/capabilities.hpp"

namespace quire::write {

/// The entry point keeps its name. A binding's number is its place among the module's, in group 0.
std::string wgsl(const ir::Module& module, Dialect dialect);

}  // namespace quire::write
