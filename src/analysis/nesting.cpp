// A driver that has no jumps makes what follows an early exit the other side of its branch, so
// exits in a row nest as a chain of `else if` does. Calls are written out in place.

#include <algorithm>

#include "analysis/parts.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

struct Nesting {
  u32 depth = 0;
  /// The branches that leave for somewhere other than the next instruction.
  u32 returns = 0;
  u32 breaks = 0;
  u32 continues = 0;

  [[nodiscard]] u32 exits() const { return returns + breaks + continues; }

  void add(const Nesting& inner, u32 around) {
    depth = std::max(depth, inner.depth + around);
    returns += inner.returns;
    breaks += inner.breaks;
    continues += inner.continues;
  }
};

Nesting nesting_of(const ir::Block& block, const std::vector<u32>& depths) {
  Nesting all;
  for (const ir::Instruction* instruction : block) {
    const Op op = instruction->op;
    Nesting own{op == Op::call ? depths[instruction->callee().id] : 0, op == Op::return_ ? 1U : 0U,
                op == Op::break_ ? 1U : 0U, op == Op::continue_ ? 1U : 0U};
    for (const ir::Block& inner : instruction->blocks) {
      own.add(nesting_of(inner, depths), op == Op::loop ? 0 : op == Op::if_ ? 1 : 1 + own.exits());
      if (op == Op::switch_) own.breaks = 0;
    }
    if (op == Op::loop) own = {own.depth, std::min(own.returns, 1U)};
    all.add(own, all.exits());
  }
  return all;
}

}  // namespace

u32 branch_depth(const ir::Module& module, Functions functions) {
  std::vector<u32> depths(module.function_count());
  for (const ir::Function* function : functions)
    depths[function->id] = nesting_of(function->body, depths).depth;
  return depths[module.entry->id];
}

}  // namespace quire::analysis
