// Invalid WGSL that released versions of quire ran, and that needs more than a warning to go on
// running. Each is lowered to IR that keeps the rules.
#pragma once

#include "wgsl/check/operands.hpp"

namespace quire::wgsl::check {

/// Read-only storage may hold atomics, as a struct that another kernel writes may. This gives the
/// type with the same layout and plain scalars in their place, or `type` if it needs none.
const Type* without_read_only_atomics(Context& context, const Type* type, Span span);

/// The type of a value that stands for an override-sized array, which can have none of its own.
const Type* fixed_size_of(Context& context, const Type* array, Span span);
/// These copy between such a value and a reference to the array, an element at a time.
ir::Value load_override_sized(Context& context, const Operand& array);
void store_override_sized(Context& context, const Operand& array, ir::Value value);

/// Gives `subgroupBallot()` its argument. For `atomicLoad` of read-only storage, which by now holds
/// a plain scalar, it gives the result.
std::optional<Operand> tolerate_builtin_call(Context& context, Op op, const Expression& call,
                                             Operands& arguments);

/// `bitcast<f32>(0xff7fffff)` and `bitcast<u32>(-1)`: this gives `parameter` the other sign.
void tolerate_bit_pattern(Context& context, const Operand& argument, const Type*& parameter);

/// A constant `pow` that has a value in arithmetic and none in WGSL, such as `pow(-2.0, 2.0)`.
std::optional<Operand> tolerate_power(Context& context, const Operands& arguments, Span span);

/// The value of a 32-bit shift that overflows where it cannot wait for run time, as in
/// `override mask = (1u << bits) - 1u`: it is worked out in 64 bits, and then cut.
std::optional<ir::Constant> wide_shift(Op op, std::span<const Operand> operands);

/// A `var` or a `let` that a `continue` can skip, though the `continuing` block uses it, is kept in
/// a variable outside the loop. This gives a pointer to that, having stored `value` there.
ir::Value keep_outside_loop(Context& context, const Declaration& declaration, ir::Value value);

}  // namespace quire::wgsl::check
