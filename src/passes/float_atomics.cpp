// WebGPU has no atomic floats. Their bits go in an atomic word, and arithmetic on them is a loop of
// compare-exchange.

#include "passes/retype.hpp"

namespace quire::passes {

namespace {

/// Gives the value that it replaced.
Value update_atomically(Builder& b, Value pointer, Op op, Value operand) {
  const Type* word = pointer->type->element->element;
  Value seen = b.var("seen", word, b.apply(Op::atomic_load, {pointer}));
  b.loop([&] {
    Value expected = b.load(seen);
    Value wanted = b.bitcast(word, b.apply(op, {b.bitcast(operand->type, expected), operand}));
    Value outcome = b.apply(Op::atomic_compare_exchange_weak, {pointer, expected, wanted});
    b.if_(b.member(outcome, 1), [&] { b.emit(Op::break_, nullptr); });
    b.store(seen, b.member(outcome, 0));
  });
  return b.bitcast(operand->type, b.load(seen));
}

}  // namespace

void emulate_float_atomics(Module& module) {
  ir::Types& types = module.types();
  const Type* real = types.scalar(Scalar::f32);
  const Type* word = types.scalar(Scalar::u32);
  const auto as_bits = [&](const Type* type, Space /*space*/) {
    return type->has_atomic && type->element == real ? types.atomic(word) : type;
  };
  if (!retype_globals(module, as_bits)) return;
  ir::rewrite(module, [&](Builder& b, Instruction& atomic) -> Value {
    Values& operands = atomic.operands;
    const bool loads_atomic =
        atomic.is(Op::workgroup_uniform_load) && operands[0]->type->element->has_atomic;
    if (!is_atomic(atomic.op) && !loads_atomic) return &atomic;
    if (atomic.type != real && operands.back()->type != real) return &atomic;
    switch (atomic.op) {
      case Op::atomic_add: return update_atomically(b, operands[0], Op::add, operands[1]);
      case Op::atomic_sub: return update_atomically(b, operands[0], Op::subtract, operands[1]);
      case Op::atomic_min: return update_atomically(b, operands[0], Op::min, operands[1]);
      case Op::atomic_max: return update_atomically(b, operands[0], Op::max, operands[1]);
      default: break;
    }
    if (operands.size() == 2) operands[1] = b.bitcast(word, operands[1]);
    return atomic.type == nullptr ? &atomic : b.bitcast(real, b.apply(atomic.op, operands));
  });
}

}  // namespace quire::passes
