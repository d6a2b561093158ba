// A driver tests an access only against the edge of its binding, if that. An index into a part of
// fixed size could then reach another member, another element, or the rest of a slice's page.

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
  Function& function = module.add_function("index_or_past", word);
  Builder b(module, function.body);
  Value index = b.parameter(function, "index", word);
  Value count = b.parameter(function, "count", word);
  Value past = b.apply(Op::add, {count, b.word(256)});
  b.return_(b.apply(Op::select, {past, index, b.apply(Op::less, {index, count})}));
  return function;
}

/// One that is negative or too large stays out of range.
Value as_word(Builder& b, Value index) {
  if (index->type->bytes == 8) {
    const Type* wide = b.types().scalar(Scalar::u64);
    index = b.apply(Op::min, {b.convert(wide, index), b.integer(wide, u32_max)});
  }
  return b.convert(b.types().scalar(Scalar::u32), index);
}

}  // namespace

void clamp_indices(Module& module) {
  Function& index_or_past = make_index_or_past(module);
  ir::rewrite(module, [&](Builder& b, Instruction& element) {
    if (!element.is(Op::element)) return &element;
    Value whole = element.operands[0];
    Value& index = element.operands[1];
    const Type* type = whole->type->is_pointer() ? whole->type->element : whole->type;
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
