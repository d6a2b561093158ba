// On a processor without AVX-512, lavapipe rounds and truncates an f64 by a method that holds only
// for an f32. Its `floor` and `ceil` are right.

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

Value towards_zero(Builder& b, Value x) {
  Value is_negative = b.apply(Op::less, {x, b.zero(x->type)});
  return b.apply(Op::select, {b.apply(Op::floor, {x}), b.apply(Op::ceil, {x}), is_negative});
}

Value to_nearest_even(Builder& b, Value x) {
  Value half = b.real(x->type, 0.5);
  Value below = b.apply(Op::floor, {x});
  Value excess = b.apply(Op::subtract, {x, below});
  Value halved = b.apply(Op::multiply, {below, half});
  Value is_odd = b.apply(Op::less, {b.apply(Op::floor, {halved}), halved});
  Value goes_up = b.apply(Op::select, {b.apply(Op::greater, {excess, half}),
                                       b.apply(Op::greater_equal, {excess, half}), is_odd});
  return b.apply(Op::select, {below, b.apply(Op::ceil, {x}), goes_up});
}

}  // namespace

void round_doubles_by_floor(Module& module) {
  ir::rewrite(module, [](Builder& b, Instruction& call) -> Value {
    if (!call.is(Op::round) && !call.is(Op::trunc) && !call.is(Op::modf)) return &call;
    Value x = call.operands[0];
    if (x->type->scalar != Scalar::f64) return &call;
    if (call.is(Op::round)) return to_nearest_even(b, x);
    Value whole = towards_zero(b, x);
    if (call.is(Op::trunc)) return whole;
    return b.construct(call.type, {b.apply(Op::subtract, {x, whole}), whole});
  });
}

}  // namespace quire::passes
