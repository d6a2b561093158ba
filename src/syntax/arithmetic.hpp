// Operators and builtin functions on scalars, as constant evaluation needs them.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "syntax/constant.hpp"

namespace quire::syntax {

/// `name` is an operator or a component-wise builtin, and `scalar` is the type of its arguments.
std::optional<Number> apply(std::string_view name, Scalar scalar,
                            std::span<const Number> arguments);

/// Wraps an integer or rounds a float to its type. Nothing for a float that overflows.
std::optional<Number> fit(Number number, Scalar scalar);

}  // namespace quire::syntax
