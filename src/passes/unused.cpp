#include <ranges>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

bool is_needed_for_itself(const Instruction& instruction) {
  if (instruction.type == nullptr || instruction.is(Op::call)) return true;
  // A checked job reports even a read whose value is dropped.
  if (instruction.is(Op::texture_load)) return true;
  const ir::Effect effect = ir::effect_of(instruction.op);
  return effect == ir::Effect::reads ? ir::element_in(instruction.operands[0]) != nullptr
                                     : effect != ir::Effect::none;
}

/// Backwards, so that each use is seen before its value.
void sweep(ir::Block& block, std::vector<bool>& used) {
  for (Instruction* instruction : std::views::reverse(block)) {
    if (!used[instruction->id] && !is_needed_for_itself(*instruction)) continue;
    used[instruction->id] = true;
    for (ir::Block& inner : std::views::reverse(instruction->blocks)) sweep(inner, used);
    for (Value operand : instruction->operands) used[operand->id] = true;
  }
  std::erase_if(block, [&](const Instruction* instruction) { return !used[instruction->id]; });
}

}  // namespace

void remove_unused(Module& module) {
  std::vector<bool> used(module.instruction_count());
  for (Function* function : ir::functions_of(module)) sweep(function->body, used);
}

}  // namespace quire::passes
