// A driver tests an access only against the edge of its binding, if that. An index into a part of
// fixed size could then reach another member, another element, or the rest of a slice's page.

#include "analysis/bounds.hpp"
#include "passes/guards.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// Whether nothing of a resource comes after what this points to.
bool ends_resource(Value pointer) {
  if (!pointer->is(Op::member)) return pointer->is(Op::global) && is_resource(pointer->type->space);
  Value whole = pointer->operands[0];
  return whole->type->is_pointer() && pointer->index() + 1 == whole->type->element->part_count() &&
         ends_resource(whole);
}

/// The edge that a driver tests may be rounded up, and an offset may wrap round, so a stray index
/// is sent to one place well past the edge.
Function& make_index_or_past(Module& module) {
  const Type* word = module.types().scalar(Scalar::u32);
  Function& function = module.add_function(guard_name::index, word);
  Builder b(module, function.body);
  Value index = b.parameter(function, "index", word);
  Value count = b.parameter(function, "count", word);
  Value past = b.apply(Op::add, {count, b.word(256)});
  b.return_(b.apply(Op::select, {past, index, b.apply(Op::less, {index, count})}));
  return function;
}

/// Whether `clamp_indices` gives its index to `index_or_past`.
bool is_in_last_array(const Instruction& part) {
  return part.is(Op::element) && part.type->is_pointer() && ends_resource(part.operands[0]) &&
         part.operands[0]->type->element->is(Type::Kind::array) &&
         !part.operands[0]->type->element->runtime_sized && !part.operands[1]->is(Op::constant);
}

/// The `element` of that kind that a pointer is or points into, or null.
Value element_in_last_array(Value pointer) {
  for (; pointer->is_part(); pointer = pointer->operands[0]) {
    if (is_in_last_array(*pointer)) return pointer;
  }
  return nullptr;
}

/// As `pointer`, but through the element at `index` in place of `element`.
Value with_index(Builder& b, Value pointer, Value element, Value index) {
  if (pointer == element) return b.element(element->operands[0], index);
  Value whole = with_index(b, pointer->operands[0], element, index);
  return pointer->is(Op::member) ? b.member(whole, pointer->index())
                                 : b.element(whole, pointer->operands[1]);
}

Value guard(Builder& b, Instruction& access, const analysis::Bounds& bounds) {
  if (!access.is(Op::load) && !access.is(Op::store) && !is_atomic(access.op)) return &access;
  Value element = element_in_last_array(access.operands[0]);
  if (element == nullptr) return &access;
  Value index = element->operands[1];
  const u32 count = element->operands[0]->type->element->count;
  if (bounds.operands_of(*element)[1].is_within({0, count - 1})) return &access;
  Value inside = b.apply(Op::less, {index, b.word(count)});
  if (access.is(Op::load) && access.type->is_plain()) {
    Value harmless = b.apply(Op::select, {b.word(0), index, inside});
    Value loaded = b.load(with_index(b, access.operands[0], element, harmless));
    return b.apply(Op::select, {b.zero(access.type), loaded, inside});
  }
  Value otherwise =
      result_out_of_range(b, access.op, access.type, std::span(access.operands).subspan(1));
  Value result = otherwise != nullptr ? b.var("result", access.type, otherwise) : nullptr;
  b.if_(inside, [&] {
    Value done = b.emit(access.op, access.type, access.operands);
    if (result != nullptr) b.store(result, done);
  });
  return result != nullptr ? b.load(result) : nullptr;
}

}  // namespace

Value as_word(Builder& b, Value index) {
  if (index->type->bytes == 8) {
    const Type* wide = b.types().scalar(Scalar::u64);
    index = b.apply(Op::min, {b.convert(wide, index), b.integer(wide, u32_max)});
  }
  return b.convert(b.types().scalar(Scalar::u32), index);
}

Value as_pair(Builder& b, Value index) {
  const Type* word = b.types().scalar(Scalar::u32);
  const Type* pair = b.types().vector(Scalar::u32, 2);
  Value low = b.convert(word, index);
  if (index->type == word) return b.construct(pair, {low, b.word(0)});
  Value high = b.apply(Op::shift_right, {index, b.word(index->type->bytes == 8 ? 32 : 31)});
  return b.construct(pair, {low, b.convert(word, high)});
}

// As if memory held zero. Were a compare-exchange never to succeed, the usual retry loop would
// never end.
Value result_out_of_range(Builder& builder, Op op, const Type* type,
                          std::span<const Value> operands) {
  if (type == nullptr) return nullptr;
  if (op != Op::atomic_compare_exchange_weak) return builder.zero(type);
  Value zero = builder.zero(type->part(0));
  return builder.construct(type, {zero, builder.apply(Op::equal, {operands[0], zero})});
}

void guard_last_arrays(Module& module) {
  const analysis::Bounds bounds(module, is_in_last_array);
  ir::rewrite(module, [&](Builder& b, Instruction& access) { return guard(b, access, bounds); });
}

void clamp_indices(Module& module) {
  Function& index_or_past = make_index_or_past(module);
  ir::rewrite(module, [&](Builder& b, Instruction& element) {
    if (!element.is(Op::element)) return &element;
    Value whole = element.operands[0];
    Value& index = element.operands[1];
    const Type* type = &ir::whole_of(element);
    if (type->runtime_sized) return &element;
    if (const std::optional known = ir::known_integer(*index);
        known && *known >= 0 && *known < type->count && !whole->is(Op::constant)) {
      index = b.word(static_cast<u64>(*known));
    } else if (type->is(Type::Kind::array) && ends_resource(whole)) {
      // Surplus invocations often run off the end of such an array, and must not hit its last
      // element.
      index = b.call(index_or_past, {as_word(b, index), b.word(type->count)});
    } else {
      index = b.apply(Op::min, {as_word(b, index), b.word(type->count - 1)});
    }
    return &element;
  });
}

}  // namespace quire::passes
