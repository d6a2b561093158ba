// Spells a module as SPIR-V 1.5, for Vulkan 1.2. The passes of `raise_for_spirv` have left only
// what SPIR-V can say, so each instruction has one form here.
#pragma once

#include "ir/module.hpp"
#include "support/capabilities.hpp"

namespace quire::write {

/// The entry point is `quire_main`. Floats are as strict as the device can be asked to make them.
std::vector<u32> spirv(const ir::Module& module, const Capabilities& device);

}  // namespace quire::write
