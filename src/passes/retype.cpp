#include "passes/retype.hpp"

#include <map>

namespace quire::passes {

namespace {

class Retyper {
 public:
  Retyper(ir::Types& types, const Replacement& replace) : types_(types), replace_(replace) {}

  const Type* retyped(const Type* type, Space space) {
    const Type*& known = known_[{type, space}];
    if (known != nullptr) return known;
    if (type->is(Type::Kind::structure)) return known = retyped_struct(type, space);
    if (!type->is(Type::Kind::array)) return known = replace_(type, space);
    const Type* element = retyped(type->element, space);
    return known = element == type->element ? type
                   : type->runtime_sized    ? types_.runtime_array(element)
                                            : types_.array(element, type->count);
  }

 private:
  const Type* retyped_struct(const Type* type, Space space) {
    std::vector<ir::Types::Field> fields;
    bool changed = false;
    for (u32 i = 0; i < type->part_count(); ++i) {
      const Type::Member& member = type->members[i];
      fields.push_back({member.name, retyped(member.type, space), 1, type->room_of(i)});
      changed |= fields.back().type != member.type;
    }
    fields[0].alignment = type->alignment;
    return changed ? types_.structure(type->name, fields) : type;
  }

  ir::Types& types_;
  const Replacement& replace_;
  std::map<std::pair<const Type*, Space>, const Type*> known_;
};

}  // namespace

bool retype_globals(Module& module, const Values& globals, const Replacement& replace) {
  Retyper retyper(module.types(), replace);
  bool changed = false;
  for (Value global : globals) {
    if (!global->type->is_pointer()) continue;
    const Type* held = retyper.retyped(global->type->element, global->type->space);
    changed |= held != global->type->element;
    global->type = module.types().pointer_like(global->type, held);
  }
  if (changed) ir::refresh_pointer_types(module);
  return changed;
}

}  // namespace quire::passes
