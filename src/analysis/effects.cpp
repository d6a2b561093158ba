#include <algorithm>

#include "analysis/parts.hpp"
#include "analysis/size.hpp"
#include "analysis/variables.hpp"
#include "ir/textures.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// Repeating a kernel in one thread saves launches, which matters only if it does little.
constexpr u64 most_small_size = 400;
constexpr u64 too_large = most_small_size + 1;
constexpr u64 most_brief_turns = 32;

struct Effects {
  ResourceSet read;
  ResourceSet written;
  /// In instructions, with each call written out. `work` counts those of a loop for each turn.
  u64 size = 0;
  u64 work = 0;
  /// For the loop that it is in.
  bool continues = false;

  void merge(const Effects& other) {
    read |= other.read;
    written |= other.written;
    continues |= other.continues;
    size = std::min(size + other.size, too_large);
    work = std::min(work + other.work, too_large);
  }
};

/// Such as `i++` or `s /= 2`.
bool steps_counter(ir::Value statement) {
  if (!statement->is(Op::store)) return false;
  ir::Value next = statement->operands[1];
  return is_operator(next->op) && next->operands[0]->is(Op::load) &&
         next->operands[0]->operands[0] == statement->operands[0];
}

class EffectAnalysis {
 public:
  EffectAnalysis(const ir::Module& module, Facts& facts)
      : facts_(facts), functions_(module.function_count()) {}

  /// Its callees must have been analysed.
  const Effects& of(const ir::Function& function) {
    function_ = &function;
    variables_.reset();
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
      const u64 size = size_of(*instruction);
      Effects own{.size = size, .work = size, .continues = instruction->is(Op::continue_)};
      if (instruction->is(Op::loop)) {
        add_loop(*instruction, own);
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

  void add_loop(const ir::Instruction& loop, Effects& own) {
    for (const ir::Block& inner : loop.blocks) add(inner, own);
    // One turn follows another, which adds no code.
    follow(own, {own.read, own.written});
    for (std::size_t r = 0; r < facts_.resources.size(); ++r)
      facts_.resources[r].used_in_loop |= own.read[r] || own.written[r];
    facts_.searches |= own.read.any() && std::ranges::none_of(loop.blocks[0], steps_counter) &&
                       std::ranges::none_of(loop.blocks[1], steps_counter);
    if (!variables_) variables_.emplace(*function_);
    const std::optional schedule = variables_->schedule_of(loop, most_brief_turns);
    // Unless the step is in the continuing block.
    const bool may_skip_step = std::exchange(own.continues, false) && loop.blocks[1].empty();
    own.work = schedule && !may_skip_step ? own.work * (schedule->values.size() - 1) : too_large;
  }

  void add_access(const ir::Instruction& instruction, Effects& own) {
    const ir::Effect effect = ir::effect_of(instruction.op);
    facts_.cooperates |= effect == ir::Effect::barrier || effect == ir::Effect::subgroup;
    if (instruction.is(Op::array_length))
      facts_.resources[ir::binding_of(instruction.operands[0]).value()].measured = true;
    if (effect != ir::Effect::reads && effect != ir::Effect::writes) return;
    if (ir::is_on_texture(instruction.op)) {
      if (const ir::TextureCall call(instruction); call.sampler != nullptr)
        facts_.samplings.emplace(call.texture->index(), call.sampler->index());
    }
    if (const std::optional resource = ir::binding_of(instruction.operands[0])) {
      own.read[*resource] = !instruction.is(Op::store);
      own.written[*resource] = effect == ir::Effect::writes;
    }
  }

  Facts& facts_;
  std::vector<Effects> functions_;
  const ir::Function* function_ = nullptr;
  /// Of that function, from its first loop.
  std::optional<Variables> variables_;
};

}  // namespace

void find_effects(const ir::Module& module, Functions functions, Facts& facts) {
  EffectAnalysis analysis(module, facts);
  Effects all;
  for (const ir::Function* function : functions) all = analysis.of(*function);
  facts.small = all.size <= most_small_size;
  facts.brief = facts.small && all.work <= most_small_size;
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
