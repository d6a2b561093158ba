#include <algorithm>
#include <cmath>

#include "wgsl/constants/functions.hpp"

namespace quire::wgsl {

namespace constants {

namespace {

double real_of(Value value, Scalar to) {
  if (is_float(value.scalar)) return value.real;
  // By way of a double, a 64-bit integer would be rounded twice.
  const auto cast = [&](auto integer) -> double {
    if (to == Scalar::f32) return static_cast<float>(integer);
    return static_cast<double>(integer);
  };
  return is_unsigned(value.scalar) ? cast(value.bits()) : cast(value.integer);
}

Value to_float(Value value, Scalar to, bool strict) {
  const double exact = real_of(value, to);
  const double real = rounded(exact, to);
  if (std::abs(strict ? exact : real) > format_of(to).largest) does_not_fit(value.spelling(), to);
  return {{.real = real}, to};
}

/// Clamps to the integers that the float's own type can hold, so 1e20f gives 2147483520i.
Value truncated(Value value, Scalar to) {
  const int width = static_cast<int>(bits_in(to)) - (is_signed(to) ? 1 : 0);
  const double limit = std::ldexp(1, width);
  const double gap = std::ldexp(1, std::max(width - format_of(value.scalar).significant_bits, 0));
  const double real = std::clamp(value.real, is_signed(to) ? -limit : 0, limit - gap);
  if (is_signed(to)) return {{.integer = static_cast<i64>(real)}, to};
  return Value::wrapped(static_cast<u64>(real), to);
}

Value converted(Value value, Scalar to, bool strict) {
  if (to == Scalar::boolean) return Value::of_bool(!value.is_zero());
  if (is_float(to)) return to_float(value, to, strict);
  if (is_float(value.scalar)) return truncated(value, to);
  const Value wrapped = Value::wrapped(static_cast<u64>(value.integer), to);
  if (is_abstract(value.scalar) &&
      (wrapped.integer != value.integer || wrapped.is_negative() != value.is_negative())) {
    does_not_fit(value.spelling(), to);
  }
  return wrapped;
}

/// Converts the first scalars of `rest` in place, and moves on past them.
void convert_scalars(const Type& from, const Type& to, bool strict, std::span<ir::Number>& rest) {
  if (from.is(Type::Kind::scalar)) {
    rest.front() = converted({rest.front(), from.scalar}, to.scalar, strict);
    rest = rest.subspan(1);
    return;
  }
  for (u32 i = 0; i < from.part_count(); ++i) {
    convert_scalars(*from.part(i), *to.part(i), strict, rest);
  }
}

}  // namespace

Value to_f16(Value value) { return to_float(value, Scalar::f16, true); }

}  // namespace constants

ir::Constant convert(const ir::Constant& value, const ir::Type* to, bool strict) {
  ir::Constant result{to, value.scalars};
  std::span rest(result.scalars);
  if (value.type != to) constants::convert_scalars(*value.type, *to, strict, rest);
  return result;
}

}  // namespace quire::wgsl
