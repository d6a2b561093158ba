#include "analysis/interval.hpp"

#include <bit>

namespace quire::analysis {

using ir::Op;

namespace {

/// Modulo 2^32.
Interval wrapped(Interval exact, ir::Scalar scalar) {
  const Interval all = any_of_type(scalar);
  const i64 excess = (exact.low - all.low) & ~i64{u32_max};
  return exact.high - excess > all.high ? all : Interval{exact.low - excess, exact.high - excess};
}

/// For an operation that only rises or only falls with each operand while the other is held.
Interval from_corners(Interval a, Interval b, const auto& operation) {
  const auto [low, high] = std::minmax({operation(a.low, b.low), operation(a.low, b.high),
                                        operation(a.high, b.low), operation(a.high, b.high)});
  return {low, high};
}

i64 largest_magnitude(Interval a) { return std::max(-a.low, a.high); }

Interval product_interval(Interval a, Interval b, ir::Scalar scalar) {
  if (largest_magnitude(a) > INT64_MAX / 2 / std::max(largest_magnitude(b), i64{1}))
    return any_of_type(scalar);
  return wrapped(from_corners(a, b, std::multiplies()), scalar);
}

Interval division_interval(Op op, Interval a, Interval b, ir::Scalar scalar) {
  if (b.has(0) || (b.has(-1) && a.has(INT32_MIN))) return any_of_type(scalar);
  const Interval quotient = from_corners(a, b, std::divides());
  if (op == Op::divide) return quotient;
  if (b.is_exact() && quotient.is_exact()) return {a.low % b.low, a.high % b.low};
  const i64 most = largest_magnitude(b) - 1;
  return overlap(hull(a, {0, 0}), {-most, most});
}

/// Every bit up to the highest of a number that is not negative.
i64 filled_bits(i64 number) { return (i64{1} << std::bit_width(static_cast<u64>(number))) - 1; }

Interval conjunction_interval(Interval a, Interval b, ir::Scalar scalar) {
  if (a.is_exact() && b.is_exact()) return {a.low & b.low, a.low & b.low};
  if (a.low < 0 && b.low < 0) return any_of_type(scalar);
  if (a.low < 0 || b.low < 0) return {0, a.low < 0 ? b.high : a.high};
  if (b.is_exact() && (filled_bits(a.high) & ~b.low) == 0) return a;
  return {0, std::min(a.high, b.high)};
}

Interval disjunction_interval(Op op, Interval a, Interval b, ir::Scalar scalar) {
  if (a.is_exact() && b.is_exact()) {
    const i64 bits = op == Op::bit_or ? a.low | b.low : a.low ^ b.low;
    return {bits, bits};
  }
  if (a.low < 0 || b.low < 0) return any_of_type(scalar);
  return {op == Op::bit_or ? std::max(a.low, b.low) : 0,
          std::min(filled_bits(a.high | b.high), a.high + b.high)};
}

Interval comparison_interval(Op op, Interval a, Interval b) {
  return {satisfying(opposite_of(op), a, b).is_empty() ? 1 : 0,
          satisfying(op, a, b).is_empty() ? 0 : 1};
}

Interval least_of(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::min(a.high, b.high)};
}
Interval greatest_of(Interval a, Interval b) {
  return {std::max(a.low, b.low), std::max(a.high, b.high)};
}

}  // namespace

Interval result_of(Op op, ir::Scalar scalar, const std::array<Interval, 3>& operands) {
  const auto [a, b, c] = operands;
  const Interval all = any_of_type(scalar);
  if (is_comparison(op)) return comparison_interval(op, a, b);
  switch (op) {
    case Op::convert:
    case Op::bitcast:
      return scalar == ir::Scalar::boolean ? comparison_interval(Op::not_equal, a, {0, 0})
                                           : wrapped(a, scalar);
    case Op::logical_not: return {1 - a.high, 1 - a.low};
    case Op::negate: return wrapped({-a.high, -a.low}, scalar);
    case Op::complement: return wrapped({~a.high, ~a.low}, scalar);
    case Op::abs:
      return wrapped({std::max({a.low, -a.high, i64{0}}), largest_magnitude(a)}, scalar);
    case Op::add: return wrapped({a.low + b.low, a.high + b.high}, scalar);
    case Op::subtract: return wrapped({a.low - b.high, a.high - b.low}, scalar);
    case Op::multiply: return product_interval(a, b, scalar);
    case Op::divide:
    case Op::remainder: return division_interval(op, a, b, scalar);
    case Op::shift_left:
      return b.high > 31 ? all : product_interval(a, {i64{1} << b.low, i64{1} << b.high}, scalar);
    case Op::shift_right:
      return b.high > 31 ? all : from_corners(a, b, [](i64 bits, i64 by) { return bits >> by; });
    case Op::bit_and: return conjunction_interval(a, b, scalar);
    case Op::bit_or:
    case Op::bit_xor: return disjunction_interval(op, a, b, scalar);
    case Op::min: return least_of(a, b);
    case Op::max: return greatest_of(a, b);
    // Compilers differ over limits that are the wrong way round.
    case Op::clamp: return b.high > c.low ? hull(b, c) : least_of(greatest_of(a, b), c);
    case Op::count_leading_zeros:
    case Op::count_one_bits:
    case Op::count_trailing_zeros: return {0, 32};
    case Op::first_leading_bit:
    case Op::first_trailing_bit:
      return a.low > 0 ? Interval{0, static_cast<i64>(std::bit_width(static_cast<u64>(a.high))) - 1}
                       : all;
    default: return all;
  }
}

Op opposite_of(Op comparison) {
  switch (comparison) {
    case Op::equal: return Op::not_equal;
    case Op::not_equal: return Op::equal;
    case Op::less: return Op::greater_equal;
    case Op::less_equal: return Op::greater;
    case Op::greater: return Op::less_equal;
    default: return Op::less;
  }
}

Op mirror_of(Op comparison) {
  switch (comparison) {
    case Op::less: return Op::greater;
    case Op::less_equal: return Op::greater_equal;
    case Op::greater: return Op::less;
    case Op::greater_equal: return Op::less_equal;
    default: return comparison;
  }
}

Interval satisfying(Op comparison, Interval left, Interval right) {
  switch (comparison) {
    case Op::equal: return overlap(left, right);
    case Op::less: return overlap(left, {.high = right.high - 1});
    case Op::less_equal: return overlap(left, {.high = right.high});
    case Op::greater: return overlap(left, {.low = right.low + 1});
    case Op::greater_equal: return overlap(left, {.low = right.low});
    default:
      if (!right.is_exact()) return left;
      return {left.low + (left.low == right.low ? 1 : 0),
              left.high - (left.high == right.low ? 1 : 0)};
  }
}

}  // namespace quire::analysis
