// WGSL gives every integer operation a result, where hardware and Vulkan leave some undefined.

#include <algorithm>
#include <cmath>
#include <map>

#include "passes/guards.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

int bits_of(const Type* type) { return static_cast<int>(8 * type->bytes / type->count); }

/// The checker has refused a constant zero.
bool is_safe_divisor(const Instruction& divisor) {
  return divisor.is(Op::constant) &&
         (is_unsigned(divisor.type->scalar) ||
          std::ranges::none_of(divisor.constant().scalars,
                               [](const ir::Number& number) { return number.integer == -1; }));
}

/// A division that has no result is one by 1. Vulkan has no remainder of a negative number, so that
/// comes from the quotient.
Function& make_division(Module& module, Op op, const Type* type, bool guarded) {
  Function& function =
      module.add_function(op == Op::divide ? guard_name::divide : guard_name::remainder, type);
  Builder b(module, function.body);
  Value dividend = b.parameter(function, "a", type);
  Value divisor = b.parameter(function, "b", type);
  const auto equals = [&](Value value, i64 number) {
    return b.apply(Op::equal, {value, b.integer(type, number)});
  };
  if (guarded) {
    Value undefined = equals(divisor, 0);
    if (is_signed(type->scalar)) {
      Value is_lowest = equals(dividend, bits_of(type) == 32 ? INT32_MIN : INT64_MIN);
      Value overflows = b.apply(Op::bit_and, {is_lowest, equals(divisor, -1)});
      undefined = b.apply(Op::bit_or, {undefined, overflows});
    }
    divisor = named("divisor", b.apply(Op::select, {divisor, b.integer(type, 1), undefined}));
  }
  if (op == Op::divide || is_unsigned(type->scalar)) {
    b.return_(b.apply(op, {dividend, divisor}));
  } else {
    Value quotient = b.apply(Op::divide, {dividend, divisor});
    b.return_(b.apply(Op::subtract, {dividend, b.apply(Op::multiply, {quotient, divisor})}));
  }
  return function;
}

/// To the nearest value that both types can hold.
Value clamp_for_conversion(Builder& b, Value real, const Type* integer) {
  const Scalar from = real->type->scalar;
  const int precision = from == Scalar::f16 ? 11 : from == Scalar::f32 ? 24 : 53;
  const int value_bits = bits_of(integer) - (is_signed(integer->scalar) ? 1 : 0);
  const int exponent = from == Scalar::f16 ? 16 : value_bits;
  const double high = std::ldexp(1, exponent) - std::ldexp(1, std::max(exponent - precision, 0));
  const double low = is_unsigned(integer->scalar) ? 0
                     : from == Scalar::f16        ? -high
                                                  : -std::ldexp(1, exponent);
  return b.apply(Op::clamp, {real, b.real(real->type, low), b.real(real->type, high)});
}

}  // namespace

void define_arithmetic(Module& module) {
  std::map<std::tuple<Op, const Type*, bool>, Function*> divisions;
  ir::rewrite(module, [&](Builder& b, Instruction& instruction) -> Value {
    const Op op = instruction.op;
    const Type* type = instruction.type;
    Values& operands = instruction.operands;
    if (type == nullptr || !is_integer(type->scalar)) return &instruction;
    if (op == Op::convert && is_float(operands[0]->type->scalar)) {
      operands[0] = clamp_for_conversion(b, operands[0], type);
    } else if ((op == Op::shift_left || op == Op::shift_right) && !operands[1]->is(Op::constant)) {
      operands[1] =
          b.apply(Op::bit_and, {operands[1], b.integer(operands[1]->type, bits_of(type) - 1)});
    } else if (op == Op::divide || op == Op::remainder) {
      const bool guarded = !is_safe_divisor(*operands[1]);
      if (!guarded && (op == Op::divide || is_unsigned(type->scalar))) return &instruction;
      Function*& division = divisions[{op, type, guarded}];
      if (division == nullptr) division = &make_division(module, op, type, guarded);
      return b.call(*division,
                    {b.splat(operands[0], type->count), b.splat(operands[1], type->count)});
    }
    return &instruction;
  });
}

}  // namespace quire::passes
