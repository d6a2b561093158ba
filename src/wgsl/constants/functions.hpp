// The families of operations among which `evaluate` chooses. Each takes arguments that have passed
// `check_arguments`, and gives nothing for an operation that is not its own.
#pragma once

#include <array>
#include <optional>

#include "wgsl/constants/value.hpp"

namespace quire::wgsl::constants {

inline constexpr std::size_t most_arguments = 4;

/// The same component of each argument.
using Operands = std::array<Value, most_arguments>;

// These give one component of the result.
std::optional<Value> bit_function(Op op, const Operands& operands);
std::optional<Value> float_function(Op op, const Operands& operands);

// These give all of it.
std::optional<Constant> linear_algebra(Op op, const Type* result, Arguments arguments);
std::optional<Constant> repacking(Op op, const Type* result, Arguments arguments);

/// `frexp` or `modf`.
Constant split_float(Op op, const Type* result, const Constant& whole);

/// To the nearest f16, from a float that is within its range.
Value to_f16(Value value);

}  // namespace quire::wgsl::constants
