// Arithmetic on the intervals that bools and 32-bit integers lie in. A result that might wrap round
// unevenly, or that a device leaves undefined, may be anything.
#pragma once

#include <algorithm>

#include "ir/module.hpp"

namespace quire::analysis {

/// Both ends are in it. A bool is 0 or 1.
struct Interval {
  i64 low = INT64_MIN;
  i64 high = INT64_MAX;

  bool operator==(const Interval&) const = default;

  [[nodiscard]] bool is_empty() const { return low > high; }
  [[nodiscard]] bool is_exact() const { return low == high; }
  [[nodiscard]] u64 count() const { return is_empty() ? 0 : static_cast<u64>(high - low) + 1; }
  [[nodiscard]] bool has(i64 number) const { return low <= number && number <= high; }
  [[nodiscard]] bool is_within(Interval other) const {
    return other.low <= low && high <= other.high;
  }
};

inline constexpr u32 widest_subgroup = 128;

inline constexpr Interval no_numbers{INT64_MAX, INT64_MIN};

constexpr Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}
constexpr Interval overlap(Interval a, Interval b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high)};
}

constexpr bool has_intervals(ir::Scalar scalar) {
  return scalar == ir::Scalar::boolean || scalar == ir::Scalar::i32 || scalar == ir::Scalar::u32;
}
constexpr Interval any_of_type(ir::Scalar scalar) {
  return scalar == ir::Scalar::boolean ? Interval{0, 1}
         : scalar == ir::Scalar::i32   ? Interval{INT32_MIN, INT32_MAX}
         : scalar == ir::Scalar::u32   ? Interval{0, u32_max}
                                       : Interval{};
}

/// Of one component of a result of type `scalar`, whose operands all have intervals. Anything, for
/// an operation that does not work component by component.
Interval result_of(ir::Op op, ir::Scalar scalar, const std::array<Interval, 3>& operands);

/// The comparison that holds when this one does not, and the one with its sides exchanged.
ir::Op opposite_of(ir::Op comparison);
ir::Op mirror_of(ir::Op comparison);
/// Those of `left` for which the comparison can hold.
Interval satisfying(ir::Op comparison, Interval left, Interval right);

}  // namespace quire::analysis
