#include "passes/flat_turn.hpp"

#include <algorithm>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

/// Each one nests what follows it a level deeper.
constexpr u32 most_continues = 8;

u32 continues_in(std::span<Instruction* const> code) {
  u32 count = 0;
  ir::each_instruction(code,
                       [&](const Instruction& one) { count += one.is(Op::continue_) ? 1 : 0; });
  return count;
}

bool ends_in_jump(const ir::Block& block) { return !block.empty() && is_jump(block.back()->op); }

/// For a block after which the body ends. What follows `if c { continue; }` becomes its `else`.
bool remove_continues(ir::Block& block) {
  const auto first =
      std::ranges::find_if(block, [](Value one) { return continues_in({&one, 1}) > 0; });
  if (first == block.end()) return true;
  Instruction& found = **first;
  if (found.is(Op::continue_)) {
    block.pop_back();
    return true;
  }
  if (!found.is(Op::if_)) return false;
  if (first + 1 != block.end()) {
    if (ends_in_jump(found.blocks[0]) == ends_in_jump(found.blocks[1])) return false;
    ir::Block& going_on = found.blocks[ends_in_jump(found.blocks[0]) ? 1 : 0];
    going_on.insert(going_on.end(), first + 1, block.end());
    block.erase(first + 1, block.end());
  }
  return std::ranges::all_of(found.blocks, remove_continues);
}

/// What local variables are known to hold.
using Held = std::unordered_map<Value, Value>;

void forget_written(Value statement, Held& held) {
  ir::each_instruction({&statement, 1}, [&](const Instruction& instruction) {
    if (!instruction.is(Op::store) && !instruction.is(Op::call)) return;
    for (Value operand : instruction.operands) {
      if (operand->type->is_pointer()) held.erase(ir::root_of(operand));
    }
  });
}

void forward_stores(ir::Block& block, Held held, ir::Copies& forwarded) {
  for (Value instruction : block) {
    Values& operands = instruction->operands;
    for (Value& operand : operands) {
      if (const auto found = forwarded.find(operand); found != forwarded.end())
        operand = found->second;
    }
    for (ir::Block& inner : instruction->blocks) forward_stores(inner, held, forwarded);
    forget_written(instruction, held);
    if (instruction->is(Op::var) && !operands.empty()) {
      held[instruction] = operands[0];
    } else if (instruction->is(Op::store)) {
      if (!operands[0]->is_part() && operands[0]->type->space == Space::function)
        held[operands[0]] = operands[1];
    } else if (instruction->is(Op::load) && held.contains(operands[0])) {
      Value value = held[operands[0]];
      if (value->is(Op::constant)) {
        // Its users must not become constant expressions.
        instruction->op = Op::let;
        operands[0] = value;
      } else {
        forwarded[instruction] = value;
      }
    }
  }
  std::erase_if(block, [&](Value instruction) { return forwarded.contains(instruction); });
}

}  // namespace

std::optional<ir::Block> flat_turn(Module& module, const Instruction& loop) {
  if (continues_in(loop.blocks[0]) > most_continues) return std::nullopt;
  ir::Block turn;
  Builder b(module, turn);
  ir::Copies copies;
  ir::copy(b, loop.blocks[0], copies);
  if (!remove_continues(turn) || ends_in_jump(turn)) return std::nullopt;
  ir::copy(b, loop.blocks[1], copies);
  if (ends_in_jump(turn)) {
    const Instruction& break_if = *turn.back();
    turn.pop_back();
    b.span = break_if.span;
    b.if_(break_if.operands[0], [&] { b.emit(Op::break_, nullptr); });
  }
  ir::Copies forwarded;
  forward_stores(turn, {}, forwarded);
  return turn;
}

}  // namespace quire::passes
