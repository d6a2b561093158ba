// The values of constant and override expressions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "syntax/ast.hpp"
#include "syntax/types.hpp"

namespace quire::syntax {

/// One scalar. Integers and booleans use `integer`; a u64 is held as its bits.
struct Number {
  i64 integer = 0;
  double real = 0;
};

/// The scalars of a value, in the order they are declared.
struct Value {
  const Type* type = nullptr;
  std::vector<Number> parts;
};

/// The type and value of a number as written, or nothing if it is malformed or out of range.
std::optional<std::pair<Scalar, Number>> read_literal(std::string_view text);

/// Nothing where the value is not known: the expression is in error, which is for the device's
/// compiler to report, or it uses an override without a value or an operation not modelled here.
std::optional<Value> evaluate(const Expr& expr);
std::optional<i64> evaluate_integer(const Expr& expr);

/// An integer wraps, and a float is rounded or truncated. Nothing for a float that does not fit.
std::optional<Number> convert(Number number, Scalar from, Scalar to);
/// To a type of the same shape.
std::optional<Value> convert(const Value& value, const Type* to);

/// WGSL for a scalar, a vector or a matrix.
std::string spell(const Value& value);

}  // namespace quire::syntax
