// What every kind of expression does with its operands: load, convert, and fold or emit.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

using Operands = std::vector<Operand>;

Operand early_operand(ir::Constant value, Span span, Phase phase = Phase::constant);
Operand runtime_operand(ir::Value value, Span span);
Operand reference_to(ir::Value pointer, Span span);

/// Of an integer scalar. A u64 above the greatest i64 comes out as that.
std::optional<i64> known_integer(const Operand& operand);
Phase latest_phase(std::span<const Operand> operands);
/// Whether all are early, and have values.
bool are_known(std::span<const Operand> operands);
/// "(u32, f32)", for a message.
std::string describe_types(std::span<const Operand> operands);

/// Refuses a reference to what cannot be loaded or stored in one piece.
void require_whole_access(const Context& context, const Operand& operand);
/// WGSL's load rule: a reference gives way to what is stored there.
void load(Context& context, Operand& operand);

/// The conversion that needs no asking, of abstract numbers. It refuses any other.
void convert_to(Context& context, Operand& operand, const Type* type);
void make_concrete(Context& context, Operand& operand);

/// For an operand of a concrete type.
ir::Value value_of(Context& context, const Operand& operand);
/// The same, but never a constant, so that no later compiler evaluates or checks what uses it.
ir::Value opaque_value_of(Context& context, const Operand& operand);

/// An operator, a builtin function or `convert`, on operands that have its overload's types. It is
/// worked out now if it can be.
Operand compute(Context& context, Op op, const Type* result, std::span<const Operand> operands,
                Span span);

}  // namespace quire::wgsl::check
