// Moves vectors of three on the device, between an array that packs them and WGSL's layout, which
// gives each the room of four.
#pragma once

#include "runtime/runtime.hpp"

namespace quire::runtime {

/// The smaller of the two regions is the packed one. They have no byte in common.
Task<> copy_triples(Runtime& runtime, Region from, Region to, u32 scalar_bytes);

}  // namespace quire::runtime
