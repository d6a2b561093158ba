// Builtin functions on each component of a float.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "wgsl/constants/functions.hpp"

namespace quire::wgsl::constants {

namespace {

constexpr double outside_domain = std::numeric_limits<double>::quiet_NaN();

/// WGSL's domain is that of exp2(y * log2(x)), which is smaller than C's.
double power(double x, double y) {
  return x < 0 || (x == 0 && y <= 0) ? outside_domain : std::pow(x, y);
}

double scaled(double x, i64 exponent) {
  constexpr i64 beyond_any_double = 4096;
  return std::ldexp(x, static_cast<int>(std::max(exponent, -beyond_any_double)));
}

/// The functions that are worked out as doubles and then rounded once.
std::optional<double> unrounded(Op op, const Operands& operands) {
  const double x = operands[0].real;
  const double y = operands[1].real;
  switch (op) {
    case Op::acos: return std::acos(x);
    case Op::acosh: return std::acosh(x);
    case Op::asin: return std::asin(x);
    case Op::asinh: return std::asinh(x);
    case Op::atan: return std::atan(x);
    case Op::atan2: return std::atan2(x, y);
    case Op::atanh: return std::abs(x) < 1 ? std::atanh(x) : outside_domain;
    case Op::ceil: return std::ceil(x);
    case Op::cos: return std::cos(x);
    case Op::cosh: return std::cosh(x);
    case Op::degrees: return x * (180 / std::numbers::pi);
    case Op::exp: return std::exp(x);
    case Op::exp2: return std::exp2(x);
    case Op::floor: return std::floor(x);
    case Op::fract: return x - std::floor(x);
    case Op::inverse_sqrt: return x > 0 ? 1 / std::sqrt(x) : outside_domain;
    case Op::ldexp: return scaled(x, operands[1].integer);
    case Op::log: return x > 0 ? std::log(x) : outside_domain;
    case Op::log2: return x > 0 ? std::log2(x) : outside_domain;
    case Op::pow: return power(x, y);
    case Op::radians: return x * (std::numbers::pi / 180);
    case Op::round: return std::nearbyint(x);
    case Op::saturate: return std::clamp(x, 0.0, 1.0);
    case Op::sin: return std::sin(x);
    case Op::sinh: return std::sinh(x);
    case Op::sqrt: return std::sqrt(x);
    case Op::step: return x <= y ? 1 : 0;
    case Op::tan: return std::tan(x);
    case Op::tanh: return std::tanh(x);
    case Op::trunc: return std::trunc(x);
    default: return std::nullopt;
  }
}

Value finite_result(Op op, const Operands& operands, double exact) {
  const Scalar scalar = operands[0].scalar;
  const double real = rounded(exact, scalar);
  if (std::isfinite(real)) return {{.real = real}, scalar};
  const std::string second = op == Op::pow || op == Op::ldexp ? ", " + operands[1].spelling() : "";
  const std::string call = fmt::format("{}({}{})", name_of(op), operands[0].spelling(), second);
  if (std::isnan(real)) undefined("{} has no value", call);
  does_not_fit(call, scalar);
}

Value smooth_step(Value from, Value to, Value x) {
  const auto whole = [&](int number) { return Value::whole(number, x.scalar); };
  const Value t = std::clamp((x - from) / (to - from), whole(0), whole(1));
  return t * t * (whole(3) - whole(2) * t);
}

}  // namespace

std::optional<Value> float_function(Op op, const Operands& operands) {
  if (const std::optional exact = unrounded(op, operands)) {
    return finite_result(op, operands, *exact);
  }
  // WGSL defines these by formulas, no step of which may overflow.
  const Value a = operands[0];
  const Value b = operands[1];
  const Value c = operands[2];
  switch (op) {
    case Op::fma: return a * b + c;
    case Op::mix: return a * (Value::whole(1, c.scalar) - c) + b * c;
    case Op::quantize_to_f16: return Value{to_f16(a), a.scalar};
    case Op::smoothstep: return smooth_step(a, b, c);
    default: return std::nullopt;
  }
}

Constant split_float(Op op, const Type* result, const Constant& whole) {
  Constant parts = Constant::splat(result);
  const std::size_t count = whole.scalars.size();
  for (std::size_t i = 0; i < count; ++i) {
    const double real = whole.scalars[i].real;
    ir::Number& fraction = parts.scalars[i];
    ir::Number& rest = parts.scalars[count + i];
    if (op == Op::modf) {
      rest.real = std::trunc(real);
      fraction.real = real - rest.real;
    } else {
      int exponent = 0;
      fraction.real = std::frexp(real, &exponent);
      rest.integer = exponent;
    }
  }
  return parts;
}

}  // namespace quire::wgsl::constants
