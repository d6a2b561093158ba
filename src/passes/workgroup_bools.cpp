// naga lays a bool out as one byte, and NVIDIA's driver then loses those in workgroup memory. So a
// workgroup variable holds a u32 for each, and values are converted as they are loaded and stored.

#include "passes/retype.hpp"

namespace quire::passes {

namespace {

/// To a type that differs only in having u32 for bool, or the reverse.
Value convert_whole(Builder& b, Value value, const Type* to) {
  if (value->type == to || to->is_plain()) return b.convert(to, value);
  if (to->is(Type::Kind::structure)) {
    Values members;
    for (u32 i = 0; i < to->part_count(); ++i)
      members.push_back(convert_whole(b, b.part(value, i), to->part(i)));
    return b.construct(to, std::move(members));
  }
  Value source = b.var("unconverted", value->type, value);
  Value result = b.var("converted", to);
  b.count(b.word(0), to->count, 1, [&](Value i) {
    Value element = convert_whole(b, b.load(b.element(source, i)), to->element);
    b.store(b.element(result, i), element);
  });
  return b.load(result);
}

}  // namespace

void widen_workgroup_bools(Module& module) {
  const auto widen = [&](const Type* type, Space space) {
    const bool is_lost = space == Space::workgroup && type->scalar == Scalar::boolean;
    return is_lost ? module.types().vector(Scalar::u32, type->count) : type;
  };
  if (!retype_globals(module, module.globals(), widen)) return;
  ir::rewrite(module, [](Builder& b, Instruction& access) -> Value {
    const bool loads = access.is(Op::load) || access.is(Op::workgroup_uniform_load);
    if (!loads && !access.is(Op::store)) return &access;
    const Type* held = access.operands[0]->type->element;
    if (!loads) access.operands[1] = convert_whole(b, access.operands[1], held);
    if (!loads || held == access.type || held->has_atomic) return &access;
    return convert_whole(b, b.emit(access.op, held, access.operands), access.type);
  });
}

}  // namespace quire::passes
