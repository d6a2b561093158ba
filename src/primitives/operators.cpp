#include "primitives/operators.hpp"

#include "embedded/operator_extreme.hpp"
#include "embedded/operator_position.hpp"
#include "embedded/operator_sum.hpp"

namespace quire::primitives {

namespace {

Operator sum_of(Scalar scalar, bool counts_flags) {
  // Sums of integers have the same bits with or without a sign, so one kernel serves both.
  const Scalar item = scalar == Scalar::i32   ? Scalar::u32
                      : scalar == Scalar::i64 ? Scalar::u64
                                              : scalar;
  const bool is_half = item == Scalar::f16;
  const Scalar total = is_half ? Scalar::f32 : item;
  const Element element{bytes_of(scalar), scalar};
  return {.text = fmt::format("{}alias Item = {}; alias Total = {}; const counts_flags = {};{}",
                              is_half ? "enable f16;" : "", name_of(item), name_of(total),
                              counts_flags, embedded::operator_sum),
          .item = element,
          .total_bytes = bytes_of(total),
          .answer = element,
          .is_closed = !is_half && !counts_flags,
          .rounds = scalar >= Scalar::f16,
          .adds_words = item == Scalar::u32};
}

}  // namespace

Scalar number_in(const Device& device, Element element, std::string_view primitive) {
  const Scalar scalar = element.scalar;
  if (scalar < Scalar::i32 || element.bytes % bytes_of(scalar) != 0) {
    fail("{} takes u32, i32, u64, i64, f16, f32 or f64, not {}", primitive,
         plan::describe(element));
  }
  const Capabilities::Features& has = detail::Access::engine(device)->capabilities().features;
  const bool is_there = bytes_of(scalar) == 4 || (scalar == Scalar::f16   ? has.f16
                                                  : scalar == Scalar::f64 ? has.f64
                                                                          : has.i64);
  if (!is_there) {
    fail("{} of {} needs the feature '{}', which the device lacks", primitive, name_of(scalar),
         name_of(scalar == Scalar::u64 ? Scalar::i64 : scalar));
  }
  return scalar;
}

Operator built_in(Reduction reduction, Scalar scalar) {
  if (reduction == Reduction::sum) return sum_of(scalar, false);
  const bool finds_position = reduction >= Reduction::argmin;
  const bool finds_least = reduction == Reduction::min || reduction == Reduction::argmin;
  const Element element{bytes_of(scalar), scalar};
  const u32 key_bytes = std::max(element.bytes, 4U);
  return {.text = order_text(scalar, finds_least)
                      .append(finds_position ? embedded::operator_position
                                             : embedded::operator_extreme),
          .item = element,
          .total_bytes = finds_position ? 2 * key_bytes : key_bytes,
          .answer = finds_position ? element_of<u32> : element,
          .is_closed = !finds_position && scalar != Scalar::f16};
}

Operator count_of_flags() { return sum_of(Scalar::u32, true); }

}  // namespace quire::primitives
