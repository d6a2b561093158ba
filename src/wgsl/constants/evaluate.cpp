#include "wgsl/constants/evaluate.hpp"

#include <algorithm>

#include "wgsl/constants/functions.hpp"

namespace quire::wgsl {

namespace constants {

namespace {

/// The operations that mean the same for integers and floats.
std::optional<Value> number_function(Op op, const Operands& operands) {
  const Value a = operands[0];
  const Value b = operands[1];
  const Value c = operands[2];
  switch (op) {
    case Op::negate: return -a;
    case Op::logical_not: return Value::of_bool(a.is_zero());
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::remainder: return a % b;
    case Op::equal: return Value::of_bool(a == b);
    case Op::not_equal: return Value::of_bool(a != b);
    case Op::less: return Value::of_bool(a < b);
    case Op::less_equal: return Value::of_bool(!(b < a));
    case Op::greater: return Value::of_bool(b < a);
    case Op::greater_equal: return Value::of_bool(!(a < b));
    case Op::abs: return a.is_zero() ? Value::whole(0, a.scalar) : a.is_negative() ? -a : a;
    case Op::clamp: return std::clamp(a, b, c);
    case Op::max: return std::max(a, b);
    case Op::min: return std::min(a, b);
    case Op::select: return c.is_zero() ? a : b;
    case Op::sign: return Value::whole(a.is_zero() ? 0 : a.is_negative() ? -1 : 1, a.scalar);
    default: return std::nullopt;
  }
}

Constant by_component(Op op, const Type* result, Arguments arguments) {
  return tabulate(result, [&](u32 index) {
    Operands operands{};
    for (std::size_t i = 0; i < arguments.size(); ++i) operands[i] = component(arguments[i], index);
    for (const auto family : {number_function, bit_function, float_function}) {
      if (const std::optional value = family(op, operands)) return *value;
    }
    fail(Error::Kind::internal, "'{}' is not a constant operation", name_of(op));
  });
}

Constant all_or_any(Op op, const Type* result, const Constant& truths) {
  const auto count = std::ranges::count(truths.scalars, 1, &ir::Number::integer);
  const bool holds = op == Op::all ? count == std::ssize(truths.scalars) : count > 0;
  return Constant::splat(result, Value::of_bool(holds));
}

void check_constant_arguments(Op op, Arguments arguments) {
  if (arguments.empty() || arguments.size() > most_arguments) {
    fail(Error::Kind::internal, "'{}' is evaluated with {} arguments", name_of(op),
         arguments.size());
  }
  std::array<const Type*, most_arguments> types{};
  std::array<const Constant*, most_arguments> values{};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    types[i] = arguments[i].type;
    values[i] = &arguments[i];
  }
  check_arguments(op, {types.data(), arguments.size()}, {values.data(), arguments.size()});
}

}  // namespace

}  // namespace constants

ir::Constant evaluate(ir::Op op, const ir::Type* result, std::span<const ir::Constant> arguments) {
  constants::check_constant_arguments(op, arguments);
  if (op == ir::Op::all || op == ir::Op::any) {
    return constants::all_or_any(op, result, arguments[0]);
  }
  if (op == ir::Op::frexp || op == ir::Op::modf) {
    return constants::split_float(op, result, arguments[0]);
  }
  for (const auto family : {constants::linear_algebra, constants::repacking}) {
    if (std::optional value = family(op, result, arguments)) return std::move(*value);
  }
  return constants::by_component(op, result, arguments);
}

}  // namespace quire::wgsl
