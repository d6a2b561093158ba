// Unless a short loop is written out, its loads do not overlap, and arrays that it indexes leave
// registers. Drivers do not do that for naga, which gives every loop a 64-bit counter and a second
// exit so that it cannot run forever. For SPIR-V it lets `overlap_loads` take the loop around it.

#include <algorithm>

#include "analysis/size.hpp"
#include "analysis/variables.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

constexpr u64 most_turns = 32;
/// Of one loop written out, and of all of them, to bound the time to compile.
struct Budget {
  u64 loop;
  u64 module;
};
constexpr Budget wgsl_budget{1024, 5120};
/// NVIDIA's driver widens loads from workgroup memory only in a loop that is written out whole,
/// such as the 256 products of a tile.
constexpr Budget spirv_budget{16384, 32768};

/// Whether it has a `break` or a `continue` for the loop that it is in.
bool cuts_turn_short(std::span<Instruction* const> code, bool in_switch = false) {
  return std::ranges::any_of(code, [&](const Instruction* instruction) {
    if (instruction->is(Op::continue_) || (instruction->is(Op::break_) && !in_switch)) return true;
    return !instruction->is(Op::loop) &&
           std::ranges::any_of(instruction->blocks, [&](const ir::Block& inner) {
             return cuts_turn_short(inner, in_switch || instruction->is(Op::switch_));
           });
  });
}

}  // namespace

void unroll_loops(Module& module, Dialect dialect) {
  const Budget most = dialect == Dialect::spirv ? spirv_budget : wgsl_budget;
  u64 budget = most.module;
  for (Function* function : ir::functions_of(module)) {
    const analysis::Variables variables(*function);
    ir::rewrite(module, *function, [&](Builder& b, Instruction& loop) -> Value {
      const auto schedule =
          loop.is(Op::loop) ? variables.schedule_of(loop, most_turns) : std::nullopt;
      if (!schedule) return &loop;
      const auto& [counter, values, work] = *schedule;
      const u64 size = (values.size() - 1) * analysis::size_of(work);
      if (size > std::min(budget, most.loop) || is_jump(loop.blocks[0].back()->op) ||
          cuts_turn_short(work)) {
        return &loop;
      }
      budget -= size;
      ir::Copies copies;
      for (const i64 next : std::span(values).subspan(1)) {
        // The work may use what the test loaded and compared.
        ir::copy(b, std::span(loop.blocks[0]).first(2), copies);
        ir::copy(b, work, copies);
        b.store(counter, b.integer(counter->type->element, next));
      }
      return nullptr;
    });
  }
  if (budget < most.module) remove_unused(module);
}

}  // namespace quire::passes
