// Which arguments the builtin functions, the operators and the constructors take.
//
// naga evaluates a constant call before it looks at the types, and lets some wrong ones through to
// the driver, so these cannot be left to it. An argument of unknown type passes.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "syntax/ast.hpp"
#include "syntax/types.hpp"

namespace quire::syntax {

/// The type of a call, which is null if it has no result. Nothing if the arguments do not fit.
std::optional<const Type*> builtin_result(Types& types, std::string_view name,
                                          std::span<const Expr> arguments);

/// For `-`, `!` and `~`.
bool unary_takes(std::string_view op, const Type* operand);
/// Null if the operands do not fit.
const Type* binary_result(Types& types, std::string_view op, const Type* a, const Type* b);

bool constructor_takes(Types& types, const Type* made, std::span<const Expr> arguments);
bool bitcast_takes(Types& types, const Type* made, std::span<const Expr> arguments);

}  // namespace quire::syntax
