// The IR as text, for people and golden tests. Nothing reads it back.
//
//   binding(0) $out: ptr<storage, array<u32>, read_write>
//
//   entry(64, 1, 1) fn main(%t: u32 = local_invocation_index) {
//     %1: &u32 = element $out, %t
//     %2: u32 = %t * 2u
//     store %1, %2
//   }
//
// `&u32` points into the same memory as the instruction's operand, or for a `var` the function's.
#pragma once

#include <string>

#include "ir/module.hpp"

namespace quire::ir {

/// The bindings, the entry point and what it reaches. The text does not depend on ids.
std::string to_text(const Module& module);

}  // namespace quire::ir
