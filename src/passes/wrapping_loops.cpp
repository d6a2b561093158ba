// A counter that steps away from its bound ends its loop by wrapping round, as in
// `for (var i = n - 1; i < n; i--)`. NVIDIA's driver unrolls that as if the test were `i > n`, and
// the loop gives a wrong answer or never ends. It leaves alone a loop whose step it does not know.

#include <set>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// Of a condition, or of a sum. A driver looks no further.
constexpr u32 most_tracing_depth = 4;

/// Counters, each with whether a test lets its loop go on until it has risen to a bound.
using Headings = std::set<std::pair<Value, bool>>;

void trace_counter(Value value, bool rises, u32 depth, Headings& headings) {
  if (value->is(Op::load)) headings.emplace(value->operands[0], rises);
  const bool is_sum = value->is(Op::add) || value->is(Op::subtract);
  if (depth == 0 || !(is_sum || value->is(Op::convert) || value->is(Op::bitcast))) return;
  trace_counter(value->operands[0], rises, depth - 1, headings);
  if (is_sum) trace_counter(value->operands[1], rises == value->is(Op::add), depth - 1, headings);
}

void trace_test(Value test, bool to_go_on, u32 depth, Headings& headings) {
  const bool is_less = test->is(Op::less) || test->is(Op::less_equal);
  if (is_less || test->is(Op::greater) || test->is(Op::greater_equal)) {
    trace_counter(test->operands[0], is_less == to_go_on, most_tracing_depth, headings);
    trace_counter(test->operands[1], is_less != to_go_on, most_tracing_depth, headings);
  } else if (depth > 0 &&
             (test->is(Op::logical_not) || test->is(Op::bit_and) || test->is(Op::bit_or))) {
    for (Value term : test->operands)
      trace_test(term, to_go_on != test->is(Op::logical_not), depth - 1, headings);
  }
}

void trace_exit(const Instruction& exit, Headings& headings) {
  if (exit.is(Op::break_if)) trace_test(exit.operands[0], false, most_tracing_depth, headings);
  for (std::size_t side = 0; exit.is(Op::if_) && side < 2; ++side) {
    const ir::Block& taken = exit.blocks[side];
    if (!taken.empty() && (taken.back()->is(Op::break_) || taken.back()->is(Op::return_)))
      trace_test(exit.operands[0], side == 1, most_tracing_depth, headings);
  }
}

/// Whether it may store a counter plus a constant that takes it away from a bound.
bool may_step_away(const Instruction& store, const Headings& headings) {
  Value sum = store.operands[1];
  if ((!sum->is(Op::add) && !sum->is(Op::subtract)) || !is_integer(sum->type->scalar)) return false;
  std::optional step = ir::known_integer(*sum->operands[1]);
  if (!step && sum->is(Op::add)) step = ir::known_integer(*sum->operands[0]);
  // A driver may work out a step that is not known here.
  if (!step)
    return headings.contains({store.operands[0], true}) ||
           headings.contains({store.operands[0], false});
  const bool is_positive = sum->type->bytes == 4 ? static_cast<std::int32_t>(*step) > 0 : *step > 0;
  return headings.contains({store.operands[0], is_positive != sum->is(Op::add)});
}

}  // namespace

void hide_wrapping_steps(Module& module, const Paged& paged) {
  for (Function* function : ir::functions_of(module)) {
    Headings headings;
    ir::each_instruction(function->body, [&](const Instruction& loop) {
      if (!loop.is(Op::loop)) return;
      for (const ir::Block& block : loop.blocks) {
        for (const Instruction* one : block) trace_exit(*one, headings);
      }
    });
    if (headings.empty()) continue;
    ir::rewrite(module, *function, [&](Builder& b, Instruction& store) {
      if (!store.is(Op::store) || !may_step_away(store, headings)) return &store;
      Value& next = store.operands[1];
      const Type* scalar = b.types().scalar(next->type->scalar);
      next = b.apply(Op::add, {next, b.convert(scalar, paged.unknown_zero(b))});
      return &store;
    });
  }
}

}  // namespace quire::passes
