// Each of these is valid, and fails in naga, which is also Firefox's compiler, or else in Tint.

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

Value as_floats(Builder& b, Value value) {
  return b.convert(b.types().with_scalar(value->type, Scalar::f32), value);
}

Value frexp_of_halves(Builder& b, const Instruction& call) {
  Value parts = b.apply(Op::frexp, {as_floats(b, call.operands[0])});
  Value fraction = b.convert(call.type->part(0), b.member(parts, 0));
  return b.construct(call.type, {fraction, b.member(parts, 1)});
}

Value as_lane(Builder& b, Value lane) {
  if (lane->is(Op::constant)) return b.word(static_cast<u64>(lane->constant().scalars[0].integer));
  return b.convert(b.types().scalar(Scalar::u32), lane);
}

Value simplify(Builder& b, Instruction& call) {
  Values& operands = call.operands;
  const auto takes = [&](Scalar scalar) { return operands[0]->type->scalar == scalar; };
  switch (call.op) {
    case Op::convert:
      if ((takes(Scalar::boolean) && call.type->scalar == Scalar::f16) ||
          (takes(Scalar::f16) && call.type->scalar == Scalar::boolean)) {
        operands[0] = as_floats(b, operands[0]);
      }
      break;
    case Op::saturate:
      if (!takes(Scalar::f16)) break;
      return b.apply(Op::clamp, {operands[0], b.real(call.type, 0), b.real(call.type, 1)});
    case Op::frexp: return takes(Scalar::f16) ? frexp_of_halves(b, call) : &call;
    case Op::subgroup_broadcast:
    case Op::subgroup_shuffle:
    case Op::quad_broadcast: operands[1] = as_lane(b, operands[1]); break;
    default: break;
  }
  return &call;
}

}  // namespace

void simplify_builtins(Module& module) { ir::rewrite(module, simplify); }

}  // namespace quire::passes
