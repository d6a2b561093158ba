#include "analysis/ranges/word_sets.hpp"

#include <bit>
#include <cstdlib>

namespace quire::analysis {

using ir::Op;

namespace {

using Intervals = std::vector<Interval>;

constexpr i64 word_modulus = i64{1} << 32;

/// Multiples that lie closer than this are not told apart.
constexpr i64 least_listed_stride = 32;

ir::Scalar word_type(bool is_signed) { return is_signed ? ir::Scalar::i32 : ir::Scalar::u32; }

/// Visits the intervals of the numbers that words stand for. None has both signs.
void each_of_numbers(const IntervalSet& words, bool is_signed, const auto& visit) {
  const i64 most = is_signed ? i64{INT32_MAX} : i64{u32_max};
  for (const Interval part : words) {
    if (part.low <= most) visit(overlap(part, {0, most}));
    if (part.high > most)
      visit({std::max<i64>(part.low - word_modulus, INT32_MIN), part.high - word_modulus});
  }
}

Interval hull_of_numbers(const IntervalSet& words, bool is_signed) {
  Interval all = no_numbers;
  each_of_numbers(words, is_signed, [&](Interval part) { all = hull(all, part); });
  return all;
}

/// Adds the remainders of some numbers, none of which is negative.
void add_remainders(Intervals& all, Interval numbers, i64 divisor) {
  const Interval ends{numbers.low % divisor, numbers.high % divisor};
  if (numbers.high - numbers.low >= divisor) {
    all.push_back({0, divisor - 1});
  } else if (ends.is_empty()) {
    all.insert(all.end(), {{0, ends.high}, {ends.low, divisor - 1}});
  } else {
    all.push_back(ends);
  }
}

/// `visit` adds the exact results for an interval of each.
IntervalSet for_pairs(const IntervalSet& a, const IntervalSet& b, bool is_signed,
                      const auto& visit) {
  Intervals results;
  each_of_numbers(a, is_signed, [&](Interval x) {
    each_of_numbers(b, is_signed, [&](Interval y) { visit(results, x, y); });
  });
  return as_words(std::move(results));
}

/// Rows and planes stay apart if they are few. The operands are signed, so the products fit.
void add_products(Intervals& all, Interval x, Interval y) {
  if (x.is_exact()) std::swap(x, y);
  if (y.is_exact() && std::abs(y.low) >= least_listed_stride && x.count() <= most_intervals) {
    for (i64 times = x.low; times <= x.high; ++times) all.push_back({times * y.low, times * y.low});
    return;
  }
  const auto [low, high] =
      std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
  all.push_back({low, high});
}

IntervalSet quotients(Op op, bool is_signed, const IntervalSet& a, const IntervalSet& b) {
  const IntervalSet zero(0, 0);
  const IntervalSet by_zero = !b.has(0) ? IntervalSet() : op == Op::divide ? a : zero;
  return by_zero | for_pairs(a, b - zero, is_signed, [&](Intervals& all, Interval x, Interval y) {
           if (op == Op::remainder && y.is_exact() && x.low >= 0) {
             add_remainders(all, x, std::abs(y.low));
           } else {
             all.push_back(result_of(op, word_type(is_signed), {x, y}));
           }
         });
}

/// The bits in which those of an interval may differ.
i64 loose_bits(Interval x) {
  return (i64{1} << std::bit_width(static_cast<u64>(x.low ^ x.high))) - 1;
}

/// At its roundest number, so that few bits are loose on either side.
std::array<Interval, 2> split_at_roundest(Interval x) {
  const i64 roundest = x.high & ~(loose_bits(x) >> 1);
  return {{{x.low, roundest - 1}, {roundest, x.high}}};
}

void add_bitwise(Intervals& all, Op op, Interval x, Interval y) {
  if (x.is_exact()) std::swap(x, y);
  if (op == Op::bit_and && y.is_exact() && std::has_single_bit(static_cast<u64>(y.low + 1)))
    return add_remainders(all, x, y.low + 1);
  for (const Interval part : split_at_roundest(x)) {
    if (part.is_empty()) continue;
    const i64 loose = loose_bits(part) | loose_bits(y);
    const i64 fixed =
        result_of(op, ir::Scalar::u32, {{{part.low, part.low}, {y.low, y.low}}}).low & ~loose;
    all.push_back(overlap({fixed, fixed | loose}, result_of(op, ir::Scalar::u32, {part, y})));
  }
}

IntervalSet shifted(Op op, bool is_signed, const IntervalSet& a, const IntervalSet& b) {
  const IntervalSet amounts = results_of(Op::bit_and, false, b, {31, 31}, {});
  if (op == Op::shift_right) {
    return for_pairs(a, amounts, is_signed, [&](Intervals& all, Interval x, Interval y) {
      all.push_back(result_of(op, word_type(is_signed), {x, y}));
    });
  }
  Intervals factors;
  for (const Interval by : amounts) factors.push_back({i64{1} << by.low, i64{1} << by.high});
  return for_pairs(a, IntervalSet(std::move(factors)), true, add_products);
}

}  // namespace

IntervalSet as_words(Intervals numbers) {
  for (std::size_t i = 0, count = numbers.size(); i < count; ++i) {
    const Interval part = numbers[i];
    if (part.is_empty()) continue;
    const i64 low = part.low & (word_modulus - 1);
    const i64 high = low + std::min(part.high - part.low, word_modulus - 1);
    numbers[i] = {low, std::min(high, word_modulus - 1)};
    if (high >= word_modulus) numbers.push_back({0, high - word_modulus});
  }
  IntervalSet set(std::move(numbers));
  set.coarsen(most_intervals);
  return set;
}

bool has_word_sets(Op op) {
  return (op >= Op::negate && op <= Op::abs) || op == Op::min || op == Op::max || op == Op::clamp ||
         op == Op::select;
}

IntervalSet results_of(Op op, bool is_signed, const IntervalSet& a, const IntervalSet& b,
                       const IntervalSet& c) {
  const auto on_bits = [&](const auto& visit) { return for_pairs(a, b, false, visit); };
  switch (op) {
    case Op::add:
      return on_bits([](Intervals& all, Interval x, Interval y) {
        all.push_back({x.low + y.low, x.high + y.high});
      });
    case Op::subtract:
      return on_bits([](Intervals& all, Interval x, Interval y) {
        all.push_back({x.low - y.high, x.high - y.low});
      });
    case Op::negate: return results_of(Op::subtract, false, b, a, c);
    case Op::logical_not: return results_of(Op::equal, false, a, b, c);
    case Op::multiply: return for_pairs(a, b, true, add_products);
    case Op::divide:
    case Op::remainder: return quotients(op, is_signed, a, b);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
      return on_bits([&](Intervals& all, Interval x, Interval y) { add_bitwise(all, op, x, y); });
    case Op::shift_left:
    case Op::shift_right: return shifted(op, is_signed, a, b);
    case Op::select: {
      // A condition from a path that was not taken has no value, and counts as false.
      IntervalSet either = c.empty() || c.has(0) ? a : IntervalSet();
      if (c.hull().high > 0) either |= b;
      either.coarsen(most_intervals);
      return either;
    }
    default: break;
  }
  if (op == Op::clamp && c.empty()) return {};
  const Interval third = hull_of_numbers(c, is_signed);
  return for_pairs(a, b, is_signed, [&](Intervals& all, Interval x, Interval y) {
    all.push_back(result_of(op, word_type(is_signed), {x, y, third}));
  });
}

IntervalSet whole_parts_of(const IntervalSet& floats) {
  // Up to here bits ascend as their floats do, and an i32 and a u32 come out the same.
  if (floats.hull().high >= std::bit_cast<u32>(0x1p31F)) return {0, u32_max};
  const auto whole = [](i64 bits) {
    return static_cast<i64>(std::bit_cast<float>(static_cast<u32>(bits)));
  };
  Intervals numbers;
  for (const auto [low, high] : floats) numbers.push_back({whole(low), whole(high)});
  return IntervalSet(std::move(numbers));
}

IntervalSet those_satisfying(Op comparison, bool is_signed, const IntervalSet& left,
                             const IntervalSet& right) {
  return for_pairs(left, right, is_signed, [&](Intervals& all, Interval x, Interval y) {
    all.push_back(satisfying(comparison, x, y));
  });
}

i64 most_turns(Op comparison, bool is_signed, const IntervalSet& first, const IntervalSet& bound,
               const IntervalSet& step) {
  if (first.empty() || bound.empty() || step.empty()) return 0;
  Interval start = hull_of_numbers(first, is_signed);
  Interval limit = hull_of_numbers(bound, is_signed);
  Interval stride = hull_of_numbers(step, true);
  Interval possible = any_of_type(word_type(is_signed));
  // A position that falls is one that rises, seen in a mirror.
  if (stride.high < 0) {
    for (Interval* one : {&start, &limit, &stride, &possible}) *one = {-one->high, -one->low};
    comparison = mirror_of(comparison);
  }
  if (comparison == Op::not_equal && stride == Interval{1, 1} && start.high <= limit.low)
    comparison = Op::less;
  if ((comparison != Op::less && comparison != Op::less_equal) || stride.low <= 0) return u32_max;
  const i64 last = limit.high - (comparison == Op::less ? 1 : 0);
  if (last < start.low) return 0;
  return last + stride.high > possible.high ? i64{u32_max} : (last - start.low) / stride.low + 1;
}

}  // namespace quire::analysis
