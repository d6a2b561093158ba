#include "syntax/arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>

#include <quire/element.hpp>

namespace quire::syntax {

namespace {

Number truth(bool holds) { return {.integer = holds ? 1 : 0}; }

template <class T>
std::optional<Number> compare(std::string_view op, T a, T b) {
  if (op == "==") return truth(a == b);
  if (op == "!=") return truth(a != b);
  if (op == "<") return truth(a < b);
  if (op == "<=") return truth(a <= b);
  if (op == ">") return truth(a > b);
  if (op == ">=") return truth(a >= b);
  return std::nullopt;
}

std::optional<double> real_function(std::string_view name, double a) {
  using std::numbers::pi;
  static const std::map<std::string_view, double (*)(double)> functions{
      {"-", [](double x) { return -x; }},
      {"abs", [](double x) { return std::abs(x); }},
      {"acos", [](double x) { return std::acos(x); }},
      {"acosh", [](double x) { return std::acosh(x); }},
      {"asin", [](double x) { return std::asin(x); }},
      {"asinh", [](double x) { return std::asinh(x); }},
      {"atan", [](double x) { return std::atan(x); }},
      {"atanh", [](double x) { return std::atanh(x); }},
      {"ceil", [](double x) { return std::ceil(x); }},
      {"cos", [](double x) { return std::cos(x); }},
      {"cosh", [](double x) { return std::cosh(x); }},
      {"degrees", [](double x) { return x * 180 / pi; }},
      {"exp", [](double x) { return std::exp(x); }},
      {"exp2", [](double x) { return std::exp2(x); }},
      {"floor", [](double x) { return std::floor(x); }},
      {"fract", [](double x) { return x - std::floor(x); }},
      {"inverseSqrt", [](double x) { return 1 / std::sqrt(x); }},
      {"log", [](double x) { return std::log(x); }},
      {"log2", [](double x) { return std::log2(x); }},
      {"radians", [](double x) { return x * pi / 180; }},
      {"round", [](double x) { return std::nearbyint(x); }},
      {"saturate", [](double x) { return std::clamp(x, 0.0, 1.0); }},
      {"sign", [](double x) { return x == 0 ? 0 : std::copysign(1.0, x); }},
      {"sin", [](double x) { return std::sin(x); }},
      {"sinh", [](double x) { return std::sinh(x); }},
      {"sqrt", [](double x) { return std::sqrt(x); }},
      {"tan", [](double x) { return std::tan(x); }},
      {"tanh", [](double x) { return std::tanh(x); }},
      {"trunc", [](double x) { return std::trunc(x); }},
  };
  const auto found = functions.find(name);
  return found == functions.end() ? std::nullopt : std::optional(found->second(a));
}

std::optional<double> real_function(std::string_view name, double a, double b) {
  if (name == "+") return a + b;
  if (name == "-") return a - b;
  if (name == "*") return a * b;
  if (name == "/") return a / b;
  if (name == "%") return std::fmod(a, b);
  if (name == "min") return std::min(a, b);
  if (name == "max") return std::max(a, b);
  if (name == "atan2") return std::atan2(a, b);
  if (name == "pow") return std::pow(a, b);
  if (name == "step") return a <= b ? 1 : 0;
  return std::nullopt;
}

std::optional<i64> integer_function(std::string_view name, Scalar scalar, i64 a) {
  const auto negated = static_cast<i64>(0 - static_cast<u64>(a));
  if (name == "-") return negated;
  if (name == "~") return ~a;
  if (name == "!") return a == 0 ? 1 : 0;
  if (name == "abs") return a < 0 ? negated : a;
  if (name == "sign") return std::clamp<i64>(a, -1, 1);
  if (scalar == Scalar::i64) return std::nullopt;
  const auto bits = static_cast<u32>(a);
  if (name == "countOneBits") return std::popcount(bits);
  if (name == "countLeadingZeros") return std::countl_zero(bits);
  if (name == "countTrailingZeros") return std::countr_zero(bits);
  if (name == "firstTrailingBit") return bits == 0 ? -1 : std::countr_zero(bits);
  if (name == "firstLeadingBit") return 31 - std::countl_zero(a < 0 ? ~bits : bits);
  return std::nullopt;
}

std::optional<i64> integer_function(std::string_view name, i64 a, i64 b) {
  const auto x = static_cast<u64>(a);
  const auto y = static_cast<u64>(b);
  const bool divides = b != 0 && (b != -1 || a != std::numeric_limits<i64>::min());
  if (name == "+") return static_cast<i64>(x + y);
  if (name == "-") return static_cast<i64>(x - y);
  if (name == "*") return static_cast<i64>(x * y);
  if (name == "/" && divides) return a / b;
  if (name == "%" && divides) return a % b;
  if (name == "&" || name == "&&") return a & b;
  if (name == "|" || name == "||") return a | b;
  if (name == "^") return a ^ b;
  if (name == "<<" && y < 64) return static_cast<i64>(x << y);
  if (name == ">>" && y < 64) return a >> y;
  if (name == "min") return std::min(a, b);
  if (name == "max") return std::max(a, b);
  return std::nullopt;
}

}  // namespace

std::optional<Number> fit(Number number, Scalar scalar) {
  if (scalar == Scalar::i32) number.integer = static_cast<std::int32_t>(number.integer);
  if (scalar == Scalar::u32) number.integer = static_cast<u32>(number.integer);
  if (scalar == Scalar::f32) number.real = static_cast<float>(number.real);
  if (scalar == Scalar::f16) number.real = static_cast<float>(Half(number.real));
  return std::isfinite(number.real) ? std::optional(number) : std::nullopt;
}

std::optional<Number> apply(std::string_view name, Scalar scalar,
                            std::span<const Number> arguments) {
  if (arguments.size() == 3 && name == "select") {
    return arguments[arguments[2].integer != 0 ? 1 : 0];
  }
  if (arguments.size() == 3 && name == "clamp") {
    const std::optional raised = apply("max", scalar, arguments.first(2));
    return raised ? apply("min", scalar, std::array{*raised, arguments[2]}) : std::nullopt;
  }
  if (arguments.size() == 3 && name == "fma") {
    return fit({.real = arguments[0].real * arguments[1].real + arguments[2].real}, scalar);
  }
  if (arguments.empty() || arguments.size() > 2 || scalar == Scalar::u64) return std::nullopt;

  const Number a = arguments.front();
  const Number b = arguments.back();
  const bool unary = arguments.size() == 1;
  if (is_float(scalar)) {
    const auto real = unary ? real_function(name, a.real) : real_function(name, a.real, b.real);
    return real ? fit({.real = *real}, scalar) : compare(name, a.real, b.real);
  }
  const auto integer = unary ? integer_function(name, scalar, a.integer)
                             : integer_function(name, a.integer, b.integer);
  return integer ? fit({.integer = *integer}, scalar) : compare(name, a.integer, b.integer);
}

}  // namespace quire::syntax
