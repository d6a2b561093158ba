#include "analysis/turn.hpp"

#include <algorithm>

namespace quire::analysis {

using ir::Op;

namespace {

/// A larger value would not stay in registers.
constexpr u64 most_moved_scalars = 16;
/// Of a search through operands. They can be shared, so a whole one might never end.
constexpr u32 most_comparisons = 64;
constexpr u32 most_search_depth = 6;

bool can_count(const ir::Type* type) { return type->is_integer_scalar() && type->bytes == 4; }

/// For an `if` that does nothing but leave the loop, the condition under which it does not.
std::optional<bool> condition_to_go_on(const ir::Instruction& branch) {
  if (!branch.is(Op::if_)) return std::nullopt;
  const bool to_go_on = branch.blocks[0].empty();
  const ir::Block& leaving = branch.blocks[to_go_on ? 1 : 0];
  if (!branch.blocks[to_go_on ? 0 : 1].empty() || leaving.empty() || !is_jump(leaving.back()->op))
    return std::nullopt;
  return to_go_on;
}

/// As far as can be told without running it.
bool seems_to_rise(const Induction& induction) {
  const auto bits = static_cast<u32>(ir::known_integer(*induction.step).value_or(1));
  return (induction.op == Op::add) == (bits <= INT32_MAX);
}

}  // namespace

Turn::Turn(const ir::Block& code, const Footprints& footprints, Footprint footprint)
    : footprints_(footprints), footprint_(std::move(footprint)) {
  // An induction is known by its invariant step, and what is early by the inductions.
  classify(code, true);
  find_inductions(code);
  classify(code, true);
  for (ir::Value branch : code) {
    const std::optional to_go_on = condition_to_go_on(*branch);
    if (to_go_on && !test_) test_ = test_in(branch, branch->operands[0], *to_go_on, 0);
  }
  if (test_ && !footprint_.has_atomic) find_own_loads(code);
  if (own_loads_.empty()) return;
  fetches_.clear();
  classify(code, true);
}

const Induction* Turn::loaded_by(ir::Value value) const {
  // A load before the loop gives an invariant.
  if (!value->is(Op::load) || !values_.contains(value)) return nullptr;
  const auto found = std::ranges::find(inductions_, value->operands[0], &Induction::variable);
  return found == inductions_.end() ? nullptr : &*found;
}

Turn::ValueFacts Turn::facts_of(ir::Value value) const {
  const auto found = values_.find(value);
  return found == values_.end() ? ValueFacts{} : found->second;
}

bool Turn::can_move(const ir::Instruction& instruction) const {
  const ir::Type* type = instruction.type;
  if (type == nullptr || instruction.is(Op::var) || type->scalar_count > most_moved_scalars)
    return false;
  const auto is_stable = [&](ir::Value variable) {
    return footprints_.is_stable(variable, footprint_);
  };
  if (instruction.is(Op::load)) return is_stable(ir::root_of(instruction.operands[0]));
  if (!instruction.is(Op::call)) return ir::effect_of(instruction.op) == ir::Effect::none;
  const Footprint& callee = footprints_.of(instruction.callee());
  return callee.written.empty() && !callee.has_atomic &&
         std::ranges::all_of(callee.read, is_stable) &&
         std::ranges::none_of(instruction.operands, &ir::Type::is_pointer, &ir::Instruction::type);
}

bool Turn::reads_resource(const ir::Instruction& instruction) const {
  const auto is_in_resource = [](ir::Value pointer) { return is_resource(pointer->type->space); };
  if (instruction.is(Op::call))
    return std::ranges::any_of(footprints_.of(instruction.callee()).read, is_in_resource);
  return instruction.is(Op::load) && is_in_resource(instruction.operands[0]);
}

void Turn::classify(const ir::Block& code, bool is_likely) {
  for (ir::Value instruction : code) {
    ValueFacts& own = values_[instruction];
    own = {can_move(*instruction) ? Timing::invariant : Timing::late};
    if (loaded_by(instruction) != nullptr || own_loads_.contains(instruction))
      own.timing = Timing::early;
    for (ir::Value operand : instruction->operands) {
      const ValueFacts given = facts_of(operand);
      own.timing = std::max(own.timing, given.timing);
      own.level = std::max(own.level, given.level + (given.is_fetch ? 1 : 0));
    }
    if (own.timing == Timing::early && reads_resource(*instruction)) {
      own.is_fetch = is_likely;
      if (is_likely) fetches_.push_back(instruction);
      if (!is_likely) own.timing = Timing::late;
    }
    // A branch on a counter guards an edge or a diagonal. One on data or on a setting may be there
    // to spare the loads in it.
    const bool is_on_counter = instruction->is(Op::if_) && own.level == 0 &&
                               timing_of(instruction->operands[0]) == Timing::early;
    for (const ir::Block& inner : instruction->blocks) {
      const bool leaves = !inner.empty() && is_jump(inner.back()->op);
      classify(inner, is_likely && is_on_counter && !leaves);
    }
  }
}

void Turn::find_inductions(const ir::Block& code) {
  std::unordered_map<ir::Value, u32> writes;
  ir::each_instruction(code, [&](const ir::Instruction& instruction) {
    if (!instruction.is(Op::store) && !instruction.is(Op::call)) return;
    for (ir::Value operand : instruction.operands) ++writes[operand];
  });
  for (ir::Value store : code) {
    if (!store->is(Op::store)) continue;
    ir::Value variable = store->operands[0];
    ir::Value next = store->operands[1];
    if (variable->is_part() || variable->type->space != ir::Space::function ||
        !is_invariant(variable) || writes[variable] != 1 || !can_count(next->type) ||
        (!next->is(Op::add) && !next->is(Op::subtract))) {
      continue;
    }
    const bool step_is_first = next->is(Op::add) && is_invariant(next->operands[0]);
    ir::Value old = next->operands[step_is_first ? 1 : 0];
    ir::Value step = next->operands[step_is_first ? 0 : 1];
    if (old->is(Op::load) && old->operands[0] == variable && !is_invariant(old) &&
        is_invariant(step)) {
      inductions_.push_back({variable, next->op, step});
    }
  }
}

void Turn::find_own_loads(const ir::Block& code) {
  // For the memory of each array that is written, the one element that all stores go to, or null.
  std::unordered_map<ir::Value, ir::Value> stored;
  const auto memory_of = [&](ir::Value pointer) {
    return footprints_.owner_of(ir::root_of(pointer));
  };
  const auto is_stored_element = [&](ir::Value pointer) {
    ir::Value element = ir::element_in(pointer);
    ir::Value only = stored[memory_of(pointer)];
    return element != nullptr && only != nullptr && are_equal(element, only, most_comparisons);
  };
  ir::Values before_stores;
  ir::each_instruction(code, [&](ir::Instruction& one) {
    if (one.is(Op::call)) {
      for (ir::Value variable : footprints_.of(one.callee()).written) stored[variable] = nullptr;
    } else if (one.is(Op::store)) {
      ir::Value pointer = one.operands[0];
      stored.try_emplace(memory_of(pointer), ir::element_in(pointer));
      if (!is_stored_element(pointer)) stored[memory_of(pointer)] = nullptr;
    } else if (one.is(Op::load) && !stored.contains(memory_of(one.operands[0]))) {
      before_stores.push_back(&one);
    }
  });
  for (ir::Value load : before_stores) {
    ir::Value pointer = load->operands[0];
    if (!is_stored_element(pointer) || load->type->scalar_count > most_moved_scalars) continue;
    const Induction* induction = followed_by(ir::element_in(pointer)->operands[1]);
    if (induction != nullptr && induction->variable == test_->induction.variable)
      own_loads_.insert(load);
  }
}

/// Within one turn. The operands share the `steps` that it may take to find out.
bool Turn::are_equal(ir::Value a, ir::Value b, u32 steps) const {
  if (a == b) return true;
  if (const std::optional known = ir::known_integer(*a))
    return a->type == b->type && known == ir::known_integer(*b);
  // What was made before the loop may have been loaded before a store.
  const auto is_repeatable = [&](ir::Value value) {
    return values_.contains(value) && timing_of(value) != Timing::late;
  };
  return steps > 0 && is_repeatable(a) && is_repeatable(b) && a->op == b->op &&
         a->type == b->type && a->detail == b->detail &&
         std::ranges::equal(a->operands, b->operands, [&](ir::Value left, ir::Value right) {
           return are_equal(left, right, (steps - 1) / static_cast<u32>(a->operands.size()));
         });
}

const Induction* Turn::followed_by(ir::Value position) const {
  while (timing_of(position) == Timing::early && can_count(position->type)) {
    const ir::Values& operands = position->operands;
    const bool is_sum = position->is(Op::add) || position->is(Op::subtract);
    if (position->is(Op::convert) || position->is(Op::bitcast) ||
        (is_sum && is_invariant(operands[1]))) {
      position = operands[0];
    } else if (position->is(Op::add) && is_invariant(operands[0])) {
      position = operands[1];
    } else {
      return loaded_by(position);
    }
  }
  return nullptr;
}

std::optional<CountingTest> Turn::test_in(ir::Value exit, ir::Value condition, bool to_go_on,
                                          u32 depth) const {
  const auto in_term = [&](ir::Value term, bool wanted) {
    return test_in(exit, term, wanted, depth + 1);
  };
  const ir::Values& operands = condition->operands;
  if (depth > most_search_depth || is_invariant(condition)) return std::nullopt;
  if (condition->is(Op::logical_not)) return in_term(operands[0], !to_go_on);
  if (condition->is(to_go_on ? Op::bit_and : Op::bit_or)) {
    const std::optional first = in_term(operands[0], to_go_on);
    return first ? first : in_term(operands[1], to_go_on);
  }
  if (!is_comparison(condition->op) || condition->is(to_go_on ? Op::equal : Op::not_equal))
    return std::nullopt;

  const bool bound_is_first = is_invariant(operands[0]);
  ir::Value position = operands[bound_is_first ? 1 : 0];
  ir::Value bound = operands[bound_is_first ? 0 : 1];
  const Induction* induction = followed_by(position);
  if (induction == nullptr || !is_invariant(bound)) return std::nullopt;
  CountingTest test{
      exit, condition, to_go_on, position, *induction, bound, seems_to_rise(*induction), false};
  // A position that is short of the bound is unequal to it.
  if (condition->is(Op::equal) || condition->is(Op::not_equal)) return test;
  const bool is_less = condition->is(Op::less) || condition->is(Op::less_equal);
  const bool admits_equal = condition->is(Op::less_equal) || condition->is(Op::greater_equal);
  test.rises = (is_less == to_go_on) != bound_is_first;
  test.inclusive = admits_equal == to_go_on;
  return test;
}

}  // namespace quire::analysis
