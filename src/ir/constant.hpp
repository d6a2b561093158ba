#pragma once

#include <vector>

#include "ir/types.hpp"

namespace quire::ir {

/// One scalar. A float uses `real`, and is finite and exact in its type. The rest use `integer`: a
/// bool is 0 or 1, and a u64 is held as its bits.
struct Number {
  i64 integer = 0;
  double real = 0;
};

/// A value of a constructible type, as its scalars in the order they are declared.
struct Constant {
  const Type* type = nullptr;
  std::vector<Number> scalars;

  static Constant splat(const Type* type, Number number = {});

  /// A member, an element, a column or a component.
  [[nodiscard]] Constant part(u32 index) const;
  /// Whether all its bits are, which those of -0.0 are not.
  [[nodiscard]] bool is_zero() const;
};

}  // namespace quire::ir
