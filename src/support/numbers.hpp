#pragma once

#include <cstdint>
#include <limits>
#include <utility>

#include "support/fail.hpp"

namespace quire {

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

inline constexpr u64 u32_max = std::numeric_limits<u32>::max();
inline constexpr u64 kibibyte = 1024;
inline constexpr u64 mebibyte = 1024 * kibibyte;
inline constexpr u64 gibibyte = 1024 * mebibyte;

constexpr u64 divide_up(u64 value, u64 divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}
constexpr u64 round_up(u64 value, u64 multiple) { return divide_up(value, multiple) * multiple; }
constexpr u64 round_down(u64 value, u64 multiple) { return value - value % multiple; }

template <class To, class From>
To narrow(From value) {
  if (!std::in_range<To>(value)) fail("{} does not fit in {} bits", value, 8 * sizeof(To));
  return static_cast<To>(value);
}

/// Or the largest u64, if it is more.
constexpr u64 saturated_product(u64 a, u64 b) {
  return b != 0 && a > ~u64{0} / b ? ~u64{0} : a * b;
}

inline u64 checked_product(u64 a, u64 b) {
  // Spares most calls a division.
  if ((a | b) > u32_max && b != 0 && a > ~u64{0} / b) fail("{} x {} does not fit in 64 bits", a, b);
  return a * b;
}

}  // namespace quire
