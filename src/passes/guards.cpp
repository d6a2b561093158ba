// A clamped index costs more than its one instruction: a driver can no longer fold a constant
// offset into the access, nor join the accesses to neighbours into a wide one.

#include "passes/guards.hpp"

#include "analysis/bounds.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

using analysis::Interval;

bool calls_guard(const Instruction& call, std::string_view name) {
  return call.is(Op::call) && call.callee().span.empty() && call.callee().name == name;
}

/// A `min`, or a mask of a shift's width. Its users must not become constant expressions.
bool limits_by_constant(const Instruction& limit) {
  if (!limit.is(Op::min) && !limit.is(Op::bit_and)) return false;
  Value most = limit.operands[1];
  if (limit.type->scalar != Scalar::u32 || limit.operands[0]->is(Op::constant) ||
      !most->is(Op::constant)) {
    return false;
  }
  const auto all_are = [&](i64 mask) {
    return std::ranges::all_of(most->constant().scalars,
                               [&](const ir::Number& number) { return number.integer == mask; });
  };
  return limit.is(Op::min) || all_are(31) || all_are(63);
}

bool is_guard(const Instruction& instruction) {
  return limits_by_constant(instruction) || calls_guard(instruction, guard_name::index) ||
         calls_guard(instruction, guard_name::divide) ||
         calls_guard(instruction, guard_name::remainder);
}

Value plain_division(Builder& b, Instruction& call, Op op, Interval dividend, Interval divisor) {
  const Type* type = call.type;
  if (divisor.has(0) || (divisor.has(-1) && dividend.has(INT32_MIN))) return &call;
  if (op == Op::divide || is_unsigned(type->scalar)) return b.apply(op, call.operands);
  if (dividend.low < 0 || divisor.low < 0) return &call;
  const Type* words = b.types().vector(Scalar::u32, type->count);
  return b.convert(
      type, b.apply(op, {b.convert(words, call.operands[0]), b.convert(words, call.operands[1])}));
}

}  // namespace

void remove_needless_guards(Module& module) {
  const analysis::Bounds bounds(module, is_guard);
  if (bounds.is_empty()) return;
  ir::rewrite(module, [&](Builder& b, Instruction& guard) -> Value {
    if (!is_guard(guard)) return &guard;
    const auto [first, second] = bounds.operands_of(guard);
    if (calls_guard(guard, guard_name::divide))
      return plain_division(b, guard, Op::divide, first, second);
    if (calls_guard(guard, guard_name::remainder))
      return plain_division(b, guard, Op::remainder, first, second);
    const bool is_needless =
        guard.is(Op::call) ? first.high < second.low : first.high <= second.low;
    return is_needless && !guard.operands[0]->is(Op::constant) ? guard.operands[0] : &guard;
  });
}

}  // namespace quire::passes
