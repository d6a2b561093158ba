#include "analysis/variables.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// The constant in a load of `variable` and a binary operation on that, at the start of `code`.
std::optional<i64> constant_beside(ir::Value variable, std::span<const ir::Value> code) {
  if (!code[0]->is(Op::load) || !is_operator(code[1]->op) || code[1]->operands.size() != 2 ||
      code[0]->operands[0] != variable || code[1]->operands[0] != code[0])
    return std::nullopt;
  return ir::known_integer(*code[1]->operands[1]);
}

bool breaks_unless(const ir::Instruction& branch, ir::Value condition) {
  return branch.is(Op::if_) && branch.operands[0] == condition && branch.blocks[0].empty() &&
         branch.blocks[1].size() == 1 && branch.blocks[1][0]->is(Op::break_);
}

bool compare(Op op, i64 a, i64 b) {
  switch (op) {
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    case Op::greater_equal: return a >= b;
    default: return (a == b) == (op == Op::equal);
  }
}

/// For 32-bit operands, and exact, so the result may not fit their type.
std::optional<i64> calculate(Op op, i64 a, i64 b) {
  const bool is_small = b > 0 && b < 32;
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return is_small ? std::optional(a * b) : std::nullopt;
    case Op::divide: return is_small ? std::optional(a / b) : std::nullopt;
    case Op::shift_left: return is_small ? std::optional(a * (i64{1} << b)) : std::nullopt;
    case Op::shift_right: return is_small ? std::optional(a >> b) : std::nullopt;
    default: return std::nullopt;
  }
}

}  // namespace

struct Variables::Form {
  ir::Value variable;
  i64 first;
  Op test;
  i64 bound;
  Op update;
  i64 step;
  std::span<ir::Instruction* const> work;
};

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

std::optional<Variables::Form> Variables::form_of(const ir::Instruction& loop) const {
  // The body starts with a load, a comparison and a branch. The update is a load, an operation and
  // a store, and without a continuing block it ends the body.
  constexpr std::size_t length = 3;
  const ir::Block& body = loop.blocks[0];
  const std::size_t trailing = loop.blocks[1].empty() ? length : 0;
  if (body.size() < length + trailing) return std::nullopt;
  const std::span update = trailing != 0 ? std::span(body).last(length) : loop.blocks[1];
  if (update.size() != length || !breaks_unless(*body[2], body[1]) || !is_comparison(body[1]->op) ||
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
  const auto bound = constant_beside(variable, body);
  const auto step = constant_beside(variable, update);
  if (!first || !bound || !step) return std::nullopt;
  const std::span work = std::span(body).subspan(length, body.size() - length - trailing);
  return Form{variable, *first, body[1]->op, *bound, update[1]->op, *step, work};
}

std::optional<Counter> Variables::counter_of(const ir::Instruction& loop) const {
  const std::optional form = form_of(loop);
  if (!form) return std::nullopt;
  const auto& [variable, first, test, bound, update, step, work] = *form;
  if ((test != Op::less && test != Op::less_equal) || update != Op::add || step <= 0 ||
      first >= bound || bound >= INT32_MAX - step) {
    return std::nullopt;
  }
  const i64 reach = bound - first - (test == Op::less ? 1 : 0);
  return Counter{variable, first, first + reach - reach % step, step};
}

std::optional<Schedule> Variables::schedule_of(const ir::Instruction& loop, u64 most) const {
  const std::optional form = form_of(loop);
  if (!form) return std::nullopt;
  const bool has_sign = is_signed(form->variable->type->element->scalar);
  std::vector values{form->first};
  while (compare(form->test, values.back(), form->bound)) {
    const std::optional next = calculate(form->update, values.back(), form->step);
    if (values.size() > most || !next ||
        !(has_sign ? std::in_range<std::int32_t>(*next) : std::in_range<u32>(*next))) {
      return std::nullopt;
    }
    values.push_back(*next);
  }
  return Schedule{form->variable, std::move(values), form->work};
}

}  // namespace quire::analysis
