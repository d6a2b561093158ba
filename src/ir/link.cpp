#include "ir/link.hpp"

#include "ir/edit.hpp"

namespace quire::ir {

Function& Linker::link(const Function& original) {
  Function*& linked = functions_[&original];
  if (linked != nullptr) return *linked;
  linked = &module_.add_function(prefix_ + original.name, link(original.result));

  Builder b(module_, linked->body);
  Copies copies;
  for (Value parameter : original.parameters)
    copies[parameter] = b.parameter(*linked, parameter->name, link(parameter->type));
  each_instruction(original.body, [&](const Instruction& instruction) {
    for (Value operand : instruction.operands) {
      if (operand->is(Op::global)) copies[operand] = link_global(*operand);
      if (!operand->is(Op::constant)) continue;
      std::shared_ptr<const Constant>& constant = constants_[&operand->constant()];
      if (constant == nullptr)
        constant =
            std::make_shared<Constant>(Constant{link(operand->type), operand->constant().scalars});
      copies[operand] = b.constant(constant);
    }
  });
  copy(b, original.body, copies);
  each_instruction(linked->body, [&](Instruction& instruction) {
    instruction.type = link(instruction.type);
    instruction.span = {};
    if (instruction.is(Op::call)) instruction.detail = &link(instruction.callee());
  });
  return *linked;
}

Value Linker::link_global(const Instruction& original) {
  if (!original.operands.empty())
    fail(Error::Kind::internal, "'{}' has an initializer, and cannot be linked", original.name);
  Value& linked = globals_[&original];
  if (linked != nullptr) return linked;
  Builder b(module_);
  const Type* type = link(original.type);
  return linked = is_resource(type->space) ? b.binding(original.name, type)
                                           : b.global(original.name, type);
}

const Type* Linker::link(const Type* original) {
  if (original == nullptr) return nullptr;
  Types& types = module_.types();
  if (original->is_plain()) return types.vector(original->scalar, original->count);
  if (original->is(Type::Kind::atomic)) return types.atomic(link(original->element));
  if (original->is(Type::Kind::array) && original->runtime_sized)
    return types.runtime_array(link(original->element));
  if (original->is(Type::Kind::array)) return types.array(link(original->element), original->count);
  if (original->is_pointer())
    return types.pointer(original->space, link(original->element), original->access);
  if (!original->is(Type::Kind::structure) || original->is_builtin_result)
    fail(Error::Kind::internal, "{} cannot be linked", original->name);

  const Type*& linked = structs_[original];
  if (linked != nullptr) return linked;
  std::vector<Types::Field> fields;
  fields.reserve(original->members.size());
  for (const Type::Member& member : original->members)
    fields.push_back({member.name, link(member.type)});
  return linked = types.structure(prefix_ + original->name, fields);
}

}  // namespace quire::ir
