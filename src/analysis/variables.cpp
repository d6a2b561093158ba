#include "analysis/variables.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// The constant in a load of `variable` and a binary operation on that, at the start of `code`.
std::optional<i64> constant_beside(ir::Value variable, const ir::Block& code) {
  if (!code[0]->is(Op::load) || code[0]->operands[0] != variable || code[1]->operands[0] != code[0])
    return std::nullopt;
  return ir::known_integer(*code[1]->operands[1]);
}

bool breaks_unless(const ir::Instruction& branch, ir::Value condition) {
  return branch.is(Op::if_) && branch.operands[0] == condition && branch.blocks[0].empty() &&
         branch.blocks[1].size() == 1 && branch.blocks[1][0]->is(Op::break_);
}

}  // namespace

void Variables::survey(const ir::Block& block) {
  for (const ir::Instruction* instruction : block) {
    if (instruction->is(Op::var) || instruction->is(Op::loop)) homes_[instruction] = &block;
    if (instruction->is(Op::store) || instruction->is(Op::call)) {
      for (ir::Value operand : instruction->operands) {
        if (operand->type->is_pointer()) ++writes_[ir::root_of(operand)];
      }
    }
    for (const ir::Block& inner : instruction->blocks) survey(inner);
  }
}

std::optional<Counter> Variables::counter_of(const ir::Instruction& loop) const {
  // The body starts with a load, a comparison and a branch; the update is a load, a sum and a
  // store.
  constexpr std::size_t length = 3;
  const ir::Block& body = loop.blocks[0];
  const ir::Block& update = loop.blocks[1];
  if (body.size() < length || update.size() != length || !breaks_unless(*body[2], body[1]) ||
      (!body[1]->is(Op::less) && !body[1]->is(Op::less_equal)) || !update[1]->is(Op::add) ||
      !update[2]->is(Op::store) || update[2]->operands[1] != update[1]) {
    return std::nullopt;
  }
  ir::Value variable = update[2]->operands[0];
  // In the loop's own block, it is set anew each time the loop starts.
  if (!variable->is(Op::var) || writes_.at(variable) != 1 ||
      homes_.at(variable) != homes_.at(&loop) || variable->type->element->bytes != 4) {
    return std::nullopt;
  }
  const auto first = variable->operands.empty() ? 0 : ir::known_integer(*variable->operands[0]);
  const auto end = constant_beside(variable, body);
  const auto step = constant_beside(variable, update);
  if (!first || !end || !step || *step <= 0 || *first >= *end || *end >= INT32_MAX - *step)
    return std::nullopt;
  const i64 reach = *end - *first - (body[1]->is(Op::less) ? 1 : 0);
  return Counter{variable, *first, *first + reach - reach % *step, *step,
                 std::span(body).subspan(length)};
}

}  // namespace quire::analysis
