// Far above real use. They bound time, memory and the depth of recursion, here and in the device's
// compiler.
#pragma once

#include "support/numbers.hpp"

namespace quire::ir::limit {

inline constexpr u64 source_bytes = 4 * mebibyte;
/// Parentheses, calls, template lists and blocks inside each other. WGSL promises 127 blocks.
inline constexpr u32 nesting = 140;
/// Arrays and structs inside each other.
inline constexpr u32 type_depth = 100;
/// Operators in a chain, `else if` clauses, and declarations that each use the next.
inline constexpr u32 chain = 512;
/// A name, or a type as it is spelled without aliases.
inline constexpr u64 name_bytes = 1024;
/// Members of a struct, resources, and overrides.
inline constexpr u64 list = 1024;
/// Resources of one entry point.
inline constexpr u64 resources = 256;
/// Parameters of a function, and compute entry points.
inline constexpr u64 short_list = 255;
/// Any type. No device binds more.
inline constexpr u64 type_bytes = 2 * gibibyte - 1;
/// Members of a struct and of all the structs in it.
inline constexpr u64 type_parts = 4096;
/// One value, or one variable in the function or private address space.
inline constexpr u64 local_bytes = 64 * kibibyte;
/// An entry point with every call written out: its operations, and its larger variables together.
inline constexpr u64 operations = u64{1} << 22;
inline constexpr u64 invocation_bytes = 512 * kibibyte;
/// In one line of `print`, and what it counts as for each.
inline constexpr u64 printed_scalars = 64;
inline constexpr u64 operations_a_note = 8;
/// Operations that are copied to be rid of pointers.
inline constexpr u64 copied_operations = u64{1} << 19;

}  // namespace quire::ir::limit
