#include "write/wgsl/inlining.hpp"

#include <algorithm>

namespace quire::write {

using ir::Op;

namespace {

/// Compilers recurse on an expression, and people must read it.
constexpr u32 deepest_expression = 32;

/// Visits an instruction's operands. A pointer is spelled anew at each use, so in its place come
/// the indices of its path.
void each_spelled_operand(const ir::Instruction& instruction, auto&& visit) {
  for (ir::Value operand : instruction.operands) {
    if (!operand->type->is_pointer()) {
      visit(operand);
    } else if (operand->is_part()) {
      each_spelled_operand(*operand, visit);
    }
  }
}

bool is_spelled_at_use(const ir::Instruction& instruction) {
  return instruction.is_part() && instruction.type->is_pointer();
}

/// The struct that a builtin returns is copied to one that has a name, which takes a statement.
bool is_expression(const ir::Instruction& instruction) {
  return instruction.type != nullptr && !instruction.is(Op::var) && !instruction.is(Op::let) &&
         !(is_builtin(instruction.op) && instruction.type->is_builtin_result);
}

}  // namespace

Inlining::Inlining(const ir::Module& module, std::span<ir::Function* const> functions)
    : facts_(module.instruction_count()), functions_(module.function_count()) {
  for (const ir::Function* function : functions) {
    count_uses(function->body, functions_[function->id]);
    decide(function->body);
  }
}

Inlining::Touch Inlining::own_touch(const ir::Instruction& instruction) const {
  if (instruction.is(Op::call)) return functions_[instruction.callee().id];
  if (instruction.is(Op::load) && instruction.operands[0]->type->access == ir::Access::read)
    return Touch::none;
  const ir::Effect effect = ir::effect_of(instruction.op);
  // Loads of atomics keep their order, since another invocation can tell.
  return effect == ir::Effect::none ? Touch::none
         : instruction.is(Op::load) ? Touch::reads
                                    : Touch::writes;
}

void Inlining::count_uses(const ir::Block& block, Touch& function) {
  for (const ir::Instruction* instruction : block) {
    facts_[instruction->id].home = &block;
    if (is_spelled_at_use(*instruction)) continue;
    each_spelled_operand(*instruction, [&](ir::Value operand) {
      Facts& facts = facts_[operand->id];
      facts.uses += facts.home == &block ? 1 : 2;
    });
    const bool is_local = (instruction->is(Op::load) || instruction->is(Op::store)) &&
                          ir::root_of(instruction->operands[0])->is(Op::var);
    if (!is_local) function = std::max(function, own_touch(*instruction));
    for (const ir::Block& inner : instruction->blocks) count_uses(inner, function);
  }
}

void Inlining::decide(const ir::Block& block) {
  for (ir::Instruction* instruction : block) {
    Facts& facts = facts_[instruction->id];
    facts.inlined = is_spelled_at_use(*instruction);
    if (facts.inlined) continue;
    take_operands(*instruction);
    facts.inlined = is_expression(*instruction) && facts.uses == 1 && instruction->name.empty() &&
                    facts.depth < deepest_expression;
    if (facts.inlined && facts.touch != Touch::none) {
      facts.held = true;
      held_.push_back(instruction);
      holds_write_ |= facts.touch == Touch::writes;
    } else if (!facts.inlined && (instruction->type == nullptr || facts.touch == Touch::writes ||
                                  (holds_write_ && facts.touch == Touch::reads))) {
      release();
    }
    for (const ir::Block& inner : instruction->blocks) decide(inner);
  }
}

void Inlining::take_operands(const ir::Instruction& instruction) {
  Facts& facts = facts_[instruction.id];
  facts.touch = own_touch(instruction);
  if (holds_write_ || facts.touch == Touch::writes) {
    // A load is spelled as its reference, so one that is indexed would happen after the index.
    const bool reorders =
        instruction.is(Op::element) && facts_[instruction.operands[1]->id].touch == Touch::writes;
    if (reorders || !takes_last_held(instruction)) release();
  }
  each_spelled_operand(instruction, [&](ir::Value operand) {
    Facts& part = facts_[operand->id];
    part.held = false;
    if (!part.inlined) return;
    facts.touch = std::max(facts.touch, part.touch);
    facts.depth = std::max(facts.depth, part.depth + 1);
  });
  while (!held_.empty() && !facts_[held_.back()->id].held) held_.pop_back();
  holds_write_ &= !held_.empty();
}

bool Inlining::takes_last_held(const ir::Instruction& instruction) const {
  ir::Values values;
  each_spelled_operand(instruction, [&](ir::Value operand) {
    if (facts_[operand->id].held) values.push_back(operand);
  });
  auto last = held_.rbegin();
  for (auto value = values.rbegin(); value != values.rend(); ++value, ++last) {
    while (!facts_[(*last)->id].held) ++last;
    if (*last != *value) return false;
  }
  return true;
}

void Inlining::release() {
  for (ir::Value value : held_) {
    Facts& facts = facts_[value->id];
    if (std::exchange(facts.held, false)) facts.inlined = false;
  }
  held_.clear();
  holds_write_ = false;
}

}  // namespace quire::write
