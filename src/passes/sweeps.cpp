#include "passes/sweeps.hpp"

#include <algorithm>

namespace quire::passes {

namespace {

/// Longer expressions are left to be tested one by one.
constexpr u32 most_step_depth = 8;

Value word_of(Builder& b, Value value) {
  const std::optional known = ir::known_integer(*value);
  return known ? b.word(static_cast<u64>(*known)) : b.bitcast(b.types().scalar(Scalar::u32), value);
}

/// For a sum, a difference or a product of words.
Value folded(Builder& b, Op op, Value left, Value right) {
  const std::optional x = ir::known_integer(*left);
  const std::optional y = ir::known_integer(*right);
  if (!x || !y) return b.apply(op, {left, right});
  const auto [p, q] = std::pair(static_cast<u64>(*x), static_cast<u64>(*y));
  return b.word(op == Op::add ? p + q : op == Op::subtract ? p - q : p * q);
}

/// What a value gains from one turn to the next, modulo 2^32, or null if that may vary.
Value step_of(Builder& b, const analysis::Turn& turn, Value value, u32 depth) {
  const auto is_invariant = [&](Value one) {
    return turn.timing_of(one) == analysis::Timing::invariant;
  };
  const Type& type = *value->type;
  if (!type.is_integer_scalar() || type.bytes != 4) return nullptr;
  if (is_invariant(value)) return b.word(0);
  if (const analysis::Induction* induction = turn.loaded_by(value))
    return folded(b, induction->op, b.word(0), word_of(b, induction->step));
  if (depth == 0) return nullptr;

  const auto inner = [&](std::size_t i) { return step_of(b, turn, value->operands[i], depth - 1); };
  if (value->is(Op::convert) || value->is(Op::bitcast)) return inner(0);
  Value left = nullptr;
  Value right = nullptr;
  Op op = Op::multiply;
  if (value->is(Op::add) || value->is(Op::subtract)) {
    op = value->op;
    left = inner(0);
    right = inner(1);
  } else if (value->is(Op::multiply)) {
    const std::size_t factor = is_invariant(value->operands[0]) ? 0 : 1;
    if (!is_invariant(value->operands[factor])) return nullptr;
    left = inner(1 - factor);
    right = word_of(b, value->operands[factor]);
  } else if (value->is(Op::shift_left) && value->operands[1]->is(Op::constant)) {
    left = inner(0);
    right = b.word(u64{1} << ir::known_integer(*value->operands[1]).value());
  }
  return left != nullptr && right != nullptr ? folded(b, op, left, right) : nullptr;
}

}  // namespace

std::vector<Sweep> Sweep::find(Builder& builder, const analysis::Turn& turn) {
  std::vector<Sweep> sweeps;
  for (Value fetch : turn.fetches()) {
    Value element = fetch->is(Op::load) ? ir::element_in(fetch->operands[0]) : nullptr;
    if (element == nullptr || turn.timing_of(element) != analysis::Timing::early ||
        std::ranges::count(sweeps, element, &Sweep::element) > 0) {
      continue;
    }
    if (Value step = step_of(builder, turn, element->operands[1], most_step_depth))
      sweeps.push_back({element, step});
  }
  return sweeps;
}

Sweep::Allowance Sweep::allowance(Builder& b, u32 turns) const {
  constexpr u64 sign = u64{1} << 31;
  Value length = b.apply(Op::array_length, {element->operands[0]});
  if (is_signed(element->operands[1]->type->scalar))
    length = b.apply(Op::min, {length, b.word(sign)});
  Value falls = b.apply(Op::greater_equal, {step, b.word(sign)});
  Value stride = b.apply(Op::select, {step, folded(b, Op::subtract, b.word(0), step), falls});
  Value travel = folded(b, Op::multiply, stride, b.word(turns - 1));
  Value fits = b.apply(Op::less_equal, {stride, b.word(u32_max / (turns - 1))});
  travel = b.apply(Op::select, {length, b.apply(Op::min, {travel, length}), fits});
  return {b.apply(Op::select, {b.word(0), travel, falls}), b.apply(Op::subtract, {length, travel})};
}

Value Sweep::Allowance::admits(Builder& builder, Value index) const {
  return builder.apply(Op::less,
                       {builder.apply(Op::subtract, {word_of(builder, index), first}), count});
}

Value Sweep::index_after(Builder& builder, Value index, u32 turns) const {
  const std::optional known = ir::known_integer(*step);
  if (!known) return nullptr;
  const Type* wide = builder.types().scalar(Scalar::u64);
  Value start = builder.convert(wide, word_of(builder, index));
  const i64 distance = i64{turns} * static_cast<std::int32_t>(*known);
  return builder.apply(Op::add, {start, builder.integer(wide, distance)});
}

}  // namespace quire::passes
