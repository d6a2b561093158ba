#include "ir/module.hpp"

#include <algorithm>
#include <unordered_set>

namespace quire::ir {

std::string_view name_of(Input input) {
  constexpr std::array names{"local_invocation_id",  "local_invocation_index",
                             "global_invocation_id", "global_invocation_index",
                             "workgroup_id",         "workgroup_index",
                             "num_workgroups",       "subgroup_invocation_id",
                             "subgroup_size",        "subgroup_id",
                             "num_subgroups",        "other_stage"};
  return names[static_cast<std::size_t>(input)];
}

const Type* type_of(const Types& types, Input input) {
  const bool has_axes = input == Input::local_invocation_id || input == Input::workgroup_id ||
                        input == Input::global_invocation_id || input == Input::num_workgroups;
  return types.vector(Scalar::u32, has_axes ? 3 : 1);
}

Module::Module(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

Module Module::clone() const {
  Module copy(*this);
  const auto relink = [&](Values& values) {
    for (Value& value : values) value = &copy.instructions_[value->id];
  };
  for (std::size_t id = 0; id < instruction_count(); ++id) {
    Instruction& instruction = copy.instructions_[id];
    relink(instruction.operands);
    std::ranges::for_each(instruction.blocks, relink);
    if (instruction.is(Op::call)) instruction.detail = &copy.functions_[instruction.callee().id];
  }
  for (std::size_t id = 0; id < function_count(); ++id) {
    relink(copy.functions_[id].parameters);
    relink(copy.functions_[id].body);
  }
  relink(copy.bindings);
  relink(copy.handles);
  relink(copy.globals_);
  if (entry != nullptr) copy.entry = &copy.functions_[entry->id];
  return copy;
}

Function& Module::add_function(std::string name, const Type* result, Span span) {
  return functions_.add({static_cast<u32>(functions_.size()), std::move(name), span, {}, result});
}

std::vector<Function*> functions_of(const Module& module) {
  std::vector<Function*> order;
  std::vector<bool> seen(module.function_count());
  // A function is on the stack a second time, as finished, below its callees.
  std::vector<std::pair<Function*, bool>> stack{{module.entry, false}};
  while (!stack.empty()) {
    const auto [function, finished] = stack.back();
    stack.pop_back();
    if (finished) order.push_back(function);
    if (seen[function->id]) continue;
    seen[function->id] = true;
    stack.emplace_back(function, true);
    const auto first_callee = std::ssize(stack);
    each_instruction(function->body, [&](const Instruction& instruction) {
      if (instruction.is(Op::call)) stack.emplace_back(&instruction.callee(), false);
    });
    std::reverse(stack.begin() + first_callee, stack.end());
  }
  return order;
}

Values globals_of(std::span<Function* const> functions) {
  std::unordered_set<Value> used;
  for (const Function* function : functions) {
    each_instruction(function->body, [&](const Instruction& instruction) {
      for (Value operand : instruction.operands) {
        if (operand->is(Op::global)) used.insert(operand);
      }
    });
  }
  Values globals(used.begin(), used.end());
  std::ranges::sort(globals, {}, &Instruction::id);
  return globals;
}

Value root_of(Value pointer) {
  while (pointer->is_part()) pointer = pointer->operands[0];
  return pointer;
}

Value element_in(Value pointer) {
  for (; pointer->is_part() && pointer->type->is_pointer(); pointer = pointer->operands[0]) {
    if (pointer->operands[0]->type->element->runtime_sized) return pointer;
  }
  return nullptr;
}

std::optional<u32> binding_of(Value pointer) {
  if (!pointer->type->is_pointer() || !is_resource(pointer->type->space)) return std::nullopt;
  Value root = root_of(pointer);
  return root->is(Op::pointer_at) ? std::nullopt : std::optional(root->index());
}

std::optional<i64> known_integer(const Instruction& value) {
  const Instruction& inner = value.is(Op::let) ? *value.operands[0] : value;
  if (!inner.is(Op::constant) || !inner.type->is_integer_scalar()) return std::nullopt;
  return inner.constant().scalars[0].integer;
}

}  // namespace quire::ir
