// Unless a short loop is written out, its loads do not overlap, and arrays that it indexes leave
// registers. Drivers do not do that for naga, which gives every loop a 64-bit counter and a second
// exit so that it cannot run forever. For SPIR-V it lets `overlap_loads` take the loop around it.

#include <algorithm>
#include <ranges>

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

/// What unrolling may add to a module once a driver has written out every call.
constexpr u64 most_growth = 65536;

/// Sizes with every call written out.
class Inlined {
 public:
  Inlined(const Module& module, std::span<Function* const> functions)
      : copies_(module.function_count()), sizes_(module.function_count()) {
    copies_[module.entry->id] = 1;
    for (const Function* caller : std::views::reverse(functions)) {
      ir::each_instruction(caller->body, [&](const Instruction& one) {
        if (one.is(Op::call)) copies_[one.callee().id] += copies_[caller->id];
      });
    }
  }

  /// Before any of its callers is measured.
  void settle(const Function& function) { sizes_[function.id] = size_of(function.body); }

  [[nodiscard]] u64 total_for(const Function& function, std::span<Instruction* const> code) const {
    return copies_[function.id] * size_of(code);
  }

 private:
  [[nodiscard]] u64 size_of(std::span<Instruction* const> code) const {
    u64 size = 0;
    ir::each_instruction(code, [&](const Instruction& one) {
      size += analysis::size_of(one) + (one.is(Op::call) ? sizes_[one.callee().id] : 0);
    });
    return size;
  }

  std::vector<u64> copies_;
  std::vector<u64> sizes_;
};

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

/// So that the passes which follow for SPIR-V know what a driver would.
void settle_loads(const ir::Copies& copies, Value counter, Value constant) {
  for (const auto& [original, copy] : copies) {
    if (!copy->is(Op::load) || copy->operands[0] != counter) continue;
    copy->op = Op::let;
    copy->operands[0] = constant;
  }
}

}  // namespace

void unroll_loops(Module& module, Dialect dialect) {
  const Budget most = dialect == Dialect::spirv ? spirv_budget : wgsl_budget;
  u64 budget = most.module;
  u64 growth = 0;
  const std::vector functions = ir::functions_of(module);
  Inlined inlined(module, functions);
  for (Function* function : functions) {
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
      const u64 added = (values.size() - 1) * inlined.total_for(*function, work);
      if (growth + added > most_growth) return &loop;
      growth += added;
      budget -= size;
      ir::Copies copies;
      for (std::size_t turn = 0; turn + 1 < values.size(); ++turn) {
        // The work may use what the test loaded and compared.
        ir::copy(b, std::span(loop.blocks[0]).first(2), copies);
        ir::copy(b, work, copies);
        if (dialect == Dialect::spirv)
          settle_loads(copies, counter, b.integer(counter->type->element, values[turn]));
        b.store(counter, b.integer(counter->type->element, values[turn + 1]));
      }
      return nullptr;
    });
    inlined.settle(*function);
  }
  if (budget < most.module) remove_unused(module);
}

}  // namespace quire::passes
