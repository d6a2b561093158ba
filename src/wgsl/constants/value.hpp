// One scalar with its type, and arithmetic that keeps that type's rules at every step.
#pragma once

#include <string>

#include "wgsl/constants/evaluate.hpp"

namespace quire::wgsl::constants {

using ir::Constant;
using ir::Op;
using ir::Scalar;
using ir::Type;
using Arguments = std::span<const Constant>;

[[noreturn]] void throw_undefined(fmt::string_view format, fmt::format_args arguments);

template <class... Args>
[[noreturn]] void undefined(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_undefined(format.get(), fmt::make_format_args(arguments...));
}

/// Says that what is spelled so is out of a type's range.
[[noreturn]] void does_not_fit(std::string_view spelling, Scalar scalar);

constexpr u32 bits_in(Scalar scalar) {
  if (scalar == Scalar::f16) return 16;
  return scalar == Scalar::i32 || scalar == Scalar::u32 || scalar == Scalar::f32 ? 32 : 64;
}

constexpr u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

/// The low `count` bits, as a signed number. There is at least one.
constexpr i64 sign_extended(u64 bits, u32 count) {
  return static_cast<i64>(bits << (64 - count)) >> (64 - count);
}

constexpr u64 largest_integer(Scalar scalar) {
  return low_bits(bits_in(scalar) - (is_signed(scalar) ? 1 : 0));
}

struct FloatFormat {
  int significant_bits;
  int exponent_bias;
  double largest;
};

FloatFormat format_of(Scalar scalar);

/// The nearest value of a float type, with ties to even. It may be infinite.
double rounded(double real, Scalar scalar);

struct Value : ir::Number {
  Scalar scalar = Scalar::boolean;

  static Value of_bool(bool truth) { return {{.integer = truth ? 1 : 0}, Scalar::boolean}; }
  /// An integer, from as many of the bits as its type has.
  static Value wrapped(u64 bits, Scalar scalar);
  /// A small whole number, of any numeric type.
  static Value whole(int number, Scalar scalar);

  /// An integer's, without the copies of its sign beyond its width.
  [[nodiscard]] u64 bits() const { return static_cast<u64>(integer) & low_bits(bits_in(scalar)); }
  [[nodiscard]] bool is_zero() const { return integer == 0 && real == 0; }
  [[nodiscard]] bool is_negative() const { return real < 0 || (is_signed(scalar) && integer < 0); }
  [[nodiscard]] std::string spelling() const;
};

/// A scalar has the same component everywhere, which is how it combines with a vector or a matrix.
inline Value component(const Constant& constant, std::size_t index) {
  return {constant.scalars[constant.scalars.size() == 1 ? 0 : index], constant.type->scalar};
}

/// The constant whose scalars `make` gives, from their indices.
Constant tabulate(const Type* type, auto&& make) {
  Constant made = Constant::splat(type);
  for (u32 i = 0; i < made.scalars.size(); ++i) made.scalars[i] = make(i);
  return made;
}

// Both operands are of one type. Floats are rounded to it, and must stay finite. Concrete integers
// wrap, and abstract ones must not.
Value operator+(Value a, Value b);
Value operator-(Value a, Value b);
Value operator*(Value a, Value b);
Value operator/(Value a, Value b);
Value operator%(Value a, Value b);
Value operator-(Value a);
bool operator<(Value a, Value b);
bool operator==(Value a, Value b);

}  // namespace quire::wgsl::constants
