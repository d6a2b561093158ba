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
constexpr u64 most_loop_size = 1024;
constexpr u64 most_module_size = 5120;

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

void unroll_loops(Module& module) {
  u64 budget = most_module_size;
  for (Function* function : ir::functions_of(module)) {
    const analysis::Variables variables(*function);
    ir::rewrite(module, *function, [&](Builder& b, Instruction& loop) -> Value {
      const auto counter = loop.is(Op::loop) ? variables.counter_of(loop) : std::nullopt;
      if (!counter) return &loop;
      const auto turns = static_cast<u64>((counter->last - counter->first) / counter->step + 1);
      if (turns > most_turns) return &loop;
      const u64 size = turns * analysis::size_of(counter->work);
      if (size > std::min(budget, most_loop_size) || is_jump(loop.blocks[0].back()->op) ||
          cuts_turn_short(counter->work)) {
        return &loop;
      }
      budget -= size;
      ir::Copies copies;
      for (i64 value = counter->first; value <= counter->last; value += counter->step) {
        // The work may use what the test loaded and compared.
        ir::copy(b, std::span(loop.blocks[0]).first(2), copies);
        ir::copy(b, counter->work, copies);
        b.store(counter->variable,
                b.integer(counter->variable->type->element, value + counter->step));
      }
      return nullptr;
    });
  }
  if (budget < most_module_size) remove_unused(module);
}

}  // namespace quire::passes
