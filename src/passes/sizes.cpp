// With its sizes as constants, a kernel's short loops are written out and its divisions become
// products.

#include "analysis/bounds.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// A larger value that is loaded whole is left as it is.
constexpr u64 most_rebuilt_scalars = 256;

/// Where a pointer leads within its variable, if that is always the same place.
std::optional<u64> offset_of(Value pointer) {
  u64 offset = 0;
  for (; pointer->is_part(); pointer = pointer->operands[0]) {
    const Type& whole = *pointer->operands[0]->type->element;
    const std::optional<i64> part =
        pointer->is(Op::member) ? pointer->index() : ir::known_integer(*pointer->operands[1]);
    if (!part || whole.runtime_sized || *part >= whole.part_count()) return std::nullopt;
    offset += whole.offset_of(static_cast<u32>(*part));
  }
  return offset;
}

/// `value` was loaded from `offset`. Constants are made by `early`.
Value with_known_words(Builder& b, Builder& early, Value value, u64 offset,
                       std::span<const KnownWord> known) {
  const Type* type = value->type;
  const auto first = std::ranges::lower_bound(known, offset, {}, &KnownWord::offset);
  if (first == known.end() || first->offset >= offset + type->bytes) return value;
  if (type->is(Type::Kind::scalar)) {
    const i64 word =
        is_signed(type->scalar) ? i64{static_cast<std::int32_t>(first->value)} : first->value;
    return early.let("size", b.integer(type, word));
  }
  Values parts;
  for (u32 i = 0; i < type->part_count(); ++i)
    parts.push_back(
        with_known_words(b, early, b.part(value, i), offset + type->offset_of(i), known));
  return b.construct(type, std::move(parts));
}

Value known_value(Builder& b, Builder& early, Instruction& one, const Shape& shape) {
  if (!one.is(Op::load) && !one.is(Op::array_length)) return &one;
  Value pointer = one.operands[0];
  const std::optional resource = ir::binding_of(pointer);
  if (!resource) return &one;
  const auto& [length, words] = shape.resources[*resource].sizes;
  if (one.is(Op::array_length)) return length ? early.let("length", b.word(*length)) : &one;
  const std::optional offset = offset_of(pointer);
  if (!offset || words.empty() || one.type->scalar_count > most_rebuilt_scalars) return &one;
  return with_known_words(b, early, b.load(pointer), *offset, words);
}

/// Whether it may start, end or step a loop.
bool may_count(const Instruction& one) {
  if (!one.is(Op::var) && !is_comparison(one.op) && !one.is(Op::add) && !one.is(Op::subtract))
    return false;
  const Type* type = one.operands.empty() ? nullptr : one.operands[0]->type;
  return type != nullptr && type->is_integer_scalar() && type->bytes == 4;
}

/// What `early` builds goes at the start of the function, so that a loop keeps the form by which
/// `unroll_loops` knows it.
void rewrite_with_start(
    Module& module, const std::function<Value(Builder&, Builder& early, Instruction&)>& change) {
  for (Function* function : ir::functions_of(module)) {
    ir::Block start;
    Builder early(module, start);
    ir::rewrite(module, *function,
                [&](Builder& b, Instruction& one) { return change(b, early, one); });
    function->body.insert(function->body.begin(), start.begin(), start.end());
  }
}

}  // namespace

void assume_sizes(Module& module, const Shape& shape) {
  rewrite_with_start(module, [&](Builder& b, Builder& early, Instruction& one) {
    return known_value(b, early, one, shape);
  });
  // A loop is as likely to run to `2 * radius + 1`.
  const analysis::Bounds bounds(module, may_count);
  rewrite_with_start(module, [&](Builder& b, Builder& early, Instruction& one) {
    const analysis::Bounds::Operands found = bounds.operands_of(one);
    for (std::size_t i = 0; may_count(one) && i < one.operands.size(); ++i) {
      Value& operand = one.operands[i];
      if (found[i].is_exact() && !ir::known_integer(*operand))
        operand = early.let("", b.integer(operand->type, found[i].low));
    }
    return &one;
  });
  remove_unused(module);
}

}  // namespace quire::passes
