// What naga 27 lacks.

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// naga's bitcast keeps its argument's shape, whatever type is asked for. So this takes a value
/// apart into 32-bit words, and `from_words` puts another together.
Values to_words(Builder& b, Value value) {
  ir::Types& types = b.types();
  const Type* word = types.scalar(Scalar::u32);
  Values words;
  if (value->type->scalar == Scalar::f16) {
    Value floats = b.convert(types.with_scalar(value->type, Scalar::f32), value);
    for (u32 i = 0; i < value->type->count; i += 2) {
      const ir::Lanes pair = i == 0 ? ir::Lanes{0, 1} : ir::Lanes{2, 3};
      words.push_back(b.apply(Op::pack2x16float, {b.swizzle(floats, pair, 2)}));
    }
    return words;
  }
  for (u32 i = 0; i < value->type->count; ++i) {
    Value scalar = value->type->count == 1 ? value : b.part(value, i);
    if (scalar->type->bytes == 4) {
      words.push_back(b.bitcast(word, scalar));
      continue;
    }
    Value bits = b.bitcast(types.scalar(Scalar::u64), scalar);
    words.push_back(b.convert(word, bits));
    words.push_back(b.convert(word, b.apply(Op::shift_right, {bits, b.word(32)})));
  }
  return words;
}

Value from_words(Builder& b, const Type* type, const Values& words) {
  ir::Types& types = b.types();
  const Type* scalar = types.scalar(type->scalar);
  const Type* wide = types.scalar(Scalar::u64);
  Values parts;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (scalar->bytes == 2) {
      parts.push_back(
          b.convert(types.vector(Scalar::f16, 2), b.apply(Op::unpack2x16float, {words[i]})));
    } else if (scalar->bytes == 4) {
      parts.push_back(b.bitcast(scalar, words[i]));
    } else {
      Value low = b.convert(wide, words[i]);
      Value high = b.apply(Op::shift_left, {b.convert(wide, words[++i]), b.word(32)});
      parts.push_back(b.bitcast(scalar, b.apply(Op::bit_or, {low, high})));
    }
  }
  return parts.size() == 1 ? parts[0] : b.construct(type, std::move(parts));
}

/// naga widens an integer by the sign of the result, so the sign must change afterwards.
Value widen_by_own_sign(Builder& b, Instruction& conversion) {
  Value& value = conversion.operands[0];
  const Scalar from = value->type->scalar;
  const Scalar to = conversion.type->scalar;
  if ((from == Scalar::i32 && to == Scalar::u64) || (from == Scalar::u32 && to == Scalar::i64)) {
    const Scalar wide = is_signed(from) ? Scalar::i64 : Scalar::u64;
    value = b.convert(b.types().with_scalar(value->type, wide), value);
  }
  return &conversion;
}

Value adapt(Builder& b, Instruction& call) {
  if (call.is(Op::convert)) return widen_by_own_sign(b, call);
  if (call.is(Op::bitcast) && call.operands[0]->type->count != call.type->count)
    return from_words(b, call.type, to_words(b, call.operands[0]));
  if (call.is(Op::subgroup_elect))
    return b.apply(Op::equal, {b.apply(Op::subgroup_exclusive_add, {b.word(1)}), b.word(0)});
  if (call.is(Op::workgroup_uniform_load) && call.operands[0]->type->element->has_atomic) {
    b.apply(Op::workgroup_barrier, {});
    Value value = b.apply(Op::atomic_load, call.operands);
    b.apply(Op::workgroup_barrier, {});
    return value;
  }
  return &call;
}

}  // namespace

void adapt_to_naga(Module& module) { ir::rewrite(module, adapt); }

}  // namespace quire::passes
