#include "wgsl/constants/value.hpp"

#include <cmath>

#include <quire/element.hpp>

namespace quire::wgsl::constants {

namespace {

[[noreturn]] void overflows(Value a, char symbol, Value b) {
  does_not_fit(fmt::format("{} {} {}", a.spelling(), symbol, b.spelling()), a.scalar);
}

/// A double has so many more bits than an f32 that rounding twice does no harm to these operators.
Value float_result(Value a, char symbol, Value b, double exact) {
  const double real = rounded(exact, a.scalar);
  if (!std::isfinite(real)) overflows(a, symbol, b);
  return {{.real = real}, a.scalar};
}

Value integer_result(Value a, char symbol, Value b, i64 result, bool overflowed) {
  if (overflowed && is_abstract(a.scalar)) overflows(a, symbol, b);
  return Value::wrapped(static_cast<u64>(result), a.scalar);
}

/// For arithmetic that wraps at 64 bits.
u64 wide(Value value) { return static_cast<u64>(value.integer); }

void check_division(Value a, char symbol, Value b) {
  if (b.is_zero()) undefined("{} {} 0 divides by zero", a.spelling(), symbol);
  if (is_signed(a.scalar) && b.integer == -1 && a.bits() == largest_integer(a.scalar) + 1) {
    overflows(a, symbol, b);
  }
}

}  // namespace

void throw_undefined(fmt::string_view format, fmt::format_args arguments) {
  throw Undefined{fmt::vformat(format, arguments)};
}

void does_not_fit(std::string_view spelling, Scalar scalar) {
  if (is_abstract(scalar)) {
    undefined("{} does not fit in a 64-bit {}", spelling, is_float(scalar) ? "float" : "integer");
  }
  const char letter = is_float(scalar) ? 'f' : is_signed(scalar) ? 'i' : 'u';
  undefined("{} does not fit in {}{}", spelling, letter, bits_in(scalar));
}

FloatFormat format_of(Scalar scalar) {
  if (scalar == Scalar::f16) return {11, 15, 65504};
  if (scalar == Scalar::f32) return {24, 127, std::numeric_limits<float>::max()};
  return {53, 1023, std::numeric_limits<double>::max()};
}

double rounded(double real, Scalar scalar) {
  if (scalar == Scalar::f16) return static_cast<float>(Half(real));
  if (scalar != Scalar::f32) return real;
  constexpr double least_overflow = 0x1.ffffffp127;
  if (std::abs(real) >= least_overflow) return std::copysign(HUGE_VAL, real);
  return static_cast<float>(real);
}

Value Value::wrapped(u64 bits, Scalar scalar) {
  const u32 width = bits_in(scalar);
  if (is_signed(scalar)) return {{.integer = sign_extended(bits, width)}, scalar};
  return {{.integer = static_cast<i64>(bits & low_bits(width))}, scalar};
}

Value Value::whole(int number, Scalar scalar) {
  if (is_float(scalar)) return {{.real = static_cast<double>(number)}, scalar};
  return wrapped(static_cast<u64>(number), scalar);
}

std::string Value::spelling() const {
  if (is_unsigned(scalar)) return fmt::format("{}", bits());
  if (!is_float(scalar)) return fmt::format("{}", integer);
  if (bits_in(scalar) == 64) return fmt::format("{}", real);
  return fmt::format("{}", static_cast<float>(real));
}

Value operator+(Value a, Value b) {
  if (is_float(a.scalar)) return float_result(a, '+', b, a.real + b.real);
  const auto sum = static_cast<i64>(wide(a) + wide(b));
  return integer_result(a, '+', b, sum, (sum < a.integer) != (b.integer < 0));
}

Value operator-(Value a, Value b) {
  if (is_float(a.scalar)) return float_result(a, '-', b, a.real - b.real);
  const auto difference = static_cast<i64>(wide(a) - wide(b));
  return integer_result(a, '-', b, difference, (difference > a.integer) != (b.integer < 0));
}

Value operator*(Value a, Value b) {
  if (is_float(a.scalar)) return float_result(a, '*', b, a.real * b.real);
  const auto product = static_cast<i64>(wide(a) * wide(b));
  const bool overflowed = a.integer == -1 ? b.integer == std::numeric_limits<i64>::min()
                                          : a.integer != 0 && product / a.integer != b.integer;
  return integer_result(a, '*', b, product, overflowed);
}

Value operator/(Value a, Value b) {
  check_division(a, '/', b);
  if (is_float(a.scalar)) return float_result(a, '/', b, a.real / b.real);
  if (is_signed(a.scalar)) return {{.integer = a.integer / b.integer}, a.scalar};
  return Value::wrapped(a.bits() / b.bits(), a.scalar);
}

Value operator%(Value a, Value b) {
  check_division(a, '%', b);
  if (is_float(a.scalar)) return float_result(a, '%', b, std::fmod(a.real, b.real));
  if (is_signed(a.scalar)) return {{.integer = a.integer % b.integer}, a.scalar};
  return Value::wrapped(a.bits() % b.bits(), a.scalar);
}

Value operator-(Value a) {
  if (is_float(a.scalar)) return {{.real = -a.real}, a.scalar};
  // WGSL makes the least integer its own negation, even if it is abstract.
  return Value::wrapped(0 - a.bits(), a.scalar);
}

bool operator<(Value a, Value b) {
  if (is_float(a.scalar)) return a.real < b.real;
  return is_unsigned(a.scalar) ? a.bits() < b.bits() : a.integer < b.integer;
}

bool operator==(Value a, Value b) { return a.integer == b.integer && a.real == b.real; }

}  // namespace quire::wgsl::constants
