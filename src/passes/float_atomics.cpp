// WebGPU has no atomic floats, and a Vulkan device may lack some of their operations. Their bits
// then go in an atomic word, and arithmetic on them is a loop of compare-exchange.

#include <algorithm>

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

/// SPIR-V cannot compare and exchange a float, so one missing operation decides for a variable.
Values variables_to_emulate(const Module& module, const Capabilities::Floats& device) {
  // One that is read-only may be reached through another's binding, and must then have its type.
  const auto may_share = [](Value resource) {
    return resource->type->access == ir::Access::read && resource->type->element->has_atomic;
  };
  if (!device.atomic_add) return module.globals();
  if (device.atomic_min_max) return {};
  if (std::ranges::any_of(module.bindings, may_share)) return module.globals();
  Values variables;
  for (const Function* function : ir::functions_of(module)) {
    ir::each_instruction(function->body, [&](const Instruction& call) {
      if ((call.is(Op::atomic_min) || call.is(Op::atomic_max)) && is_float(call.type->scalar))
        variables.push_back(ir::root_of(call.operands[0]));
    });
  }
  return variables;
}

}  // namespace

void emulate_float_atomics(Module& module, const Capabilities::Floats& device) {
  ir::Types& types = module.types();
  const Type* real = types.scalar(Scalar::f32);
  const Type* word = types.scalar(Scalar::u32);
  const auto as_bits = [&](const Type* type, Space /*space*/) {
    return type->has_atomic && type->element == real ? types.atomic(word) : type;
  };
  if (!retype_globals(module, variables_to_emulate(module, device), as_bits)) return;
  ir::rewrite(module, [&](Builder& b, Instruction& atomic) -> Value {
    Values& operands = atomic.operands;
    const bool loads_atomic =
        atomic.is(Op::workgroup_uniform_load) && operands[0]->type->element->has_atomic;
    if (!is_atomic(atomic.op) && !loads_atomic) return &atomic;
    if (operands[0]->type->element->element == real) return &atomic;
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
