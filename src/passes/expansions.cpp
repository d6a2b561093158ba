// Builtins that SPIR-V lacks, or leaves undefined for arguments that WGSL allows.

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// SPIR-V's own has no result if `low` is above `high`.
Value clamped(Builder& b, Value value, Value low, Value high) {
  return b.apply(Op::min, {b.apply(Op::max, {value, low}), high});
}

Value saturated(Builder& b, Value value) {
  Value zero = b.zero(value->type);
  return clamped(b, value, zero, b.real(value->type, 1));
}

/// SPIR-V's own has no result if the edges are in falling order.
Value smooth_step(Builder& b, Value from, Value to, Value x) {
  Value t = saturated(b, b.apply(Op::divide, {b.apply(Op::subtract, {x, from}),
                                              b.apply(Op::subtract, {to, from})}));
  Value slope = b.apply(Op::subtract, {b.real(t->type, 3), b.apply(Op::add, {t, t})});
  return b.apply(Op::multiply, {b.apply(Op::multiply, {t, t}), slope});
}

/// A driver may divide one exponential by another, which gives NaN once they overflow.
Value bounded_tanh(Builder& b, Value x) {
  const double rounds_to_one = x->type->scalar == Scalar::f16 ? 5 : 10;
  Value is_far = b.apply(Op::greater, {b.apply(Op::abs, {x}), b.real(x->type, rounds_to_one)});
  return b.apply(Op::select, {b.apply(Op::tanh, {x}), b.apply(Op::sign, {x}), is_far});
}

/// The places of the first and the last bit of zero are both -1.
Value count_zeros(Builder& b, Op op, Value value) {
  const Type* words = b.types().with_scalar(value->type, Scalar::u32);
  Value bits = b.convert(words, value);
  Value count =
      op == Op::count_leading_zeros
          ? b.apply(Op::subtract, {b.integer(words, 31), b.apply(Op::first_leading_bit, {bits})})
          : b.apply(Op::min, {b.integer(words, 32), b.apply(Op::first_trailing_bit, {bits})});
  return b.convert(value->type, count);
}

void keep_field_in_word(Builder& b, Value& offset, Value& count) {
  const std::optional first = ir::known_integer(*offset);
  const std::optional length = ir::known_integer(*count);
  if (first && length && *first + *length <= 32) return;
  offset = b.apply(Op::min, {offset, b.word(32)});
  count = b.apply(Op::min, {count, b.apply(Op::subtract, {b.word(32), offset})});
}

Value join_components(Builder& b, Op op, Value vector) {
  Value total = b.part(vector, 0);
  for (u32 i = 1; i < vector->type->count; ++i) total = b.apply(op, {total, b.part(vector, i)});
  return total;
}

Value integer_dot(Builder& b, Values sides) {
  return join_components(b, Op::add, b.apply(Op::multiply, std::move(sides)));
}

Value pack_bytes(Builder& b, Value vector) {
  const Type* words = b.types().vector(Scalar::u32, 4);
  Value bytes = b.apply(Op::bit_and, {b.convert(words, vector), b.integer(words, 0xff)});
  Value places = b.constant({words, {{0}, {8}, {16}, {24}}});
  return join_components(b, Op::bit_or, b.apply(Op::shift_left, {bytes, places}));
}

Value pack_clamped_bytes(Builder& b, Value vector) {
  const i64 lowest = is_signed(vector->type->scalar) ? -128 : 0;
  Value low = b.integer(vector->type, lowest);
  return pack_bytes(b, clamped(b, vector, low, b.integer(vector->type, lowest + 255)));
}

Value unpack_bytes(Builder& b, Scalar scalar, Value word) {
  Value bits = b.convert(b.types().scalar(scalar), word);
  Values bytes;
  for (u32 i = 0; i < 4; ++i)
    bytes.push_back(b.apply(Op::extract_bits, {bits, b.word(8 * i), b.word(8)}));
  return b.construct(b.types().vector(scalar, 4), std::move(bytes));
}

Value load_between_barriers(Builder& b, Value pointer) {
  b.apply(Op::workgroup_barrier, {});
  Value value =
      pointer->type->element->has_atomic ? b.apply(Op::atomic_load, {pointer}) : b.load(pointer);
  b.apply(Op::workgroup_barrier, {});
  return value;
}

Value expand(Builder& b, Instruction& call) {
  if (!is_builtin(call.op) || call.type == nullptr) return &call;
  Values& given = call.operands;
  const Scalar scalar = call.type->scalar;
  switch (call.op) {
    case Op::abs: return is_unsigned(scalar) ? given[0] : &call;
    case Op::clamp: return clamped(b, given[0], given[1], given[2]);
    case Op::saturate: return saturated(b, given[0]);
    case Op::smoothstep: return smooth_step(b, given[0], given[1], given[2]);
    case Op::tanh: return bounded_tanh(b, given[0]);
    case Op::count_leading_zeros:
    case Op::count_trailing_zeros: return count_zeros(b, call.op, given[0]);
    case Op::extract_bits: keep_field_in_word(b, given[1], given[2]); return &call;
    case Op::insert_bits: keep_field_in_word(b, given[2], given[3]); return &call;
    case Op::dot: return is_float(scalar) ? &call : integer_dot(b, given);
    case Op::dot4_i8_packed:
    case Op::dot4_u8_packed:
      return integer_dot(b, {unpack_bytes(b, scalar, given[0]), unpack_bytes(b, scalar, given[1])});
    case Op::pack4xi8:
    case Op::pack4xu8: return pack_bytes(b, given[0]);
    case Op::pack4xi8_clamp:
    case Op::pack4xu8_clamp: return pack_clamped_bytes(b, given[0]);
    case Op::unpack4xi8:
    case Op::unpack4xu8: return unpack_bytes(b, scalar, given[0]);
    case Op::atomic_sub:
      if (!is_float(scalar)) return &call;
      return b.apply(Op::atomic_add, {given[0], b.apply(Op::negate, {given[1]})});
    case Op::workgroup_uniform_load: return load_between_barriers(b, given[0]);
    default: return &call;
  }
}

}  // namespace

void expand_builtins(Module& module) { ir::rewrite(module, expand); }

}  // namespace quire::passes
