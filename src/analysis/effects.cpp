#include <algorithm>

#include "analysis/parts.hpp"
#include "analysis/size.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// Repeating a kernel in one thread saves launches, which matters only if it does little.
constexpr u64 most_brief_size = 400;

struct Effects {
  ResourceSet read;
  ResourceSet written;
  /// With each call written out.
  u64 size = 0;

  void merge(const Effects& other) {
    read |= other.read;
    written |= other.written;
    size = std::min(size + other.size, most_brief_size + 1);
  }
};

class EffectAnalysis {
 public:
  EffectAnalysis(const ir::Module& module, Facts& facts)
      : facts_(facts), functions_(module.function_count()) {}

  /// Its callees must have been analysed.
  const Effects& of(const ir::Function& function) {
    add(function.body, functions_[function.id]);
    return functions_[function.id];
  }

 private:
  /// Adds `next`, which runs after `so_far`.
  void follow(Effects& so_far, const Effects& next) {
    if (so_far.written.any() && next.read.any()) {
      for (std::size_t r = 0; r < facts_.resources.size(); ++r) {
        if (next.read[r]) facts_.resources[r].written_before_read |= so_far.written;
      }
    }
    so_far.merge(next);
  }

  void add(const ir::Block& block, Effects& so_far) {
    for (const ir::Instruction* instruction : block) {
      Effects own{.size = size_of(*instruction)};
      if (instruction->is(Op::loop)) {
        for (const ir::Block& inner : instruction->blocks) add(inner, own);
        follow(own, own);
        facts_.brief = false;
      } else if (instruction->is(Op::call)) {
        own.merge(functions_[instruction->callee().id]);
      } else {
        add_access(*instruction, own);
        for (const ir::Block& inner : instruction->blocks) {
          Effects branch;
          add(inner, branch);
          own.merge(branch);
        }
      }
      follow(so_far, own);
    }
  }

  void add_access(const ir::Instruction& instruction, Effects& own) {
    const ir::Effect effect = ir::effect_of(instruction.op);
    facts_.cooperates |= effect == ir::Effect::barrier || effect == ir::Effect::subgroup;
    if (instruction.is(Op::array_length))
      facts_.resources[ir::binding_of(instruction.operands[0]).value()].measured = true;
    if (effect != ir::Effect::reads && effect != ir::Effect::writes) return;
    if (const std::optional resource = ir::binding_of(instruction.operands[0])) {
      own.read[*resource] = !instruction.is(Op::store);
      own.written[*resource] = effect == ir::Effect::writes;
    }
  }

  Facts& facts_;
  std::vector<Effects> functions_;
};

}  // namespace

void find_effects(const ir::Module& module, Functions functions, Facts& facts) {
  EffectAnalysis analysis(module, facts);
  Effects all;
  for (const ir::Function* function : functions) all = analysis.of(*function);
  facts.brief &= all.size <= most_brief_size;
  for (std::size_t r = 0; r < facts.resources.size(); ++r) {
    facts.resources[r].read = all.read[r];
    facts.resources[r].written = all.written[r];
    facts.resources[r].atomic = module.bindings[r]->type->element->has_atomic;
  }
  for (ir::Value global : ir::globals_of(functions)) {
    facts.cooperates |= global->type->space == ir::Space::workgroup;
    facts.has_private_state |= global->type->space == ir::Space::private_;
  }
  for (ir::Value parameter : module.entry->parameters) {
    const ir::Input input = parameter->input();
    facts.uses_global_id |=
        input == ir::Input::global_invocation_id || input == ir::Input::global_invocation_index;
    facts.cooperates |= is_per_subgroup(input);
  }
}

}  // namespace quire::analysis
