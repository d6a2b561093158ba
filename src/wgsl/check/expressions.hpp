#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// A reference stays one.
Operand check_expression(Context& context, const Expression& expression);

/// A reference is loaded.
Operand check_value(Context& context, const Expression& expression);
Operand check_value(Context& context, const Expression& expression, const Type* wanted);

/// For where the grammar needs a constant, or else an override expression too.
Operand early_value(Context& context, const Expression& expression, Phase latest);

/// A unary or a binary operator other than `&&` and `||`. It converts `operands` to its overload.
Operand apply_operator(Context& context, Op op, std::span<Operand> operands, Span span);

/// Refuses f16 and the 64-bit types, which `spelled` has, where the source may not use them.
void require_scalar(const Context& context, Scalar scalar, const Expression& spelled);

}  // namespace quire::wgsl::check
