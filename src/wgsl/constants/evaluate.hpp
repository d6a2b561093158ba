// Works out constant and override expressions, as the specification defines them. No other
// compiler ever does.
#pragma once

#include <span>
#include <string>

#include "ir/constant.hpp"
#include "ir/operations.hpp"

namespace quire::wgsl {

/// Thrown for what has no value as a constant. It says why; the checker says where.
struct Undefined {
  std::string reason;
};

/// An operator or a builtin function. The arguments and `result` have its overload's types.
ir::Constant evaluate(ir::Op op, const ir::Type* result, std::span<const ir::Constant> arguments);

/// To a type of the same shape, whether the author asks for it or an abstract value needs it.
/// Unless `strict`, a number that rounds to a float type's largest may be above it, as the usual
/// spelling 3.4028235e38 is for f32.
ir::Constant convert(const ir::Constant& value, const ir::Type* to, bool strict = false);

/// The rules that hold when only some arguments are constant, such as that no divisor is zero. The
/// others are null. `parameters` are the overload's.
void check_arguments(ir::Op op, std::span<const ir::Type* const> parameters,
                     std::span<const ir::Constant* const> arguments);

/// A number as it is written, with its suffix.
ir::Constant read_literal(const ir::Types& types, std::string_view text);

}  // namespace quire::wgsl
