#include "wgsl/check/expressions.hpp"

#include <algorithm>

#include "ir/overloads.hpp"
#include "wgsl/check/access.hpp"
#include "wgsl/check/calls.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/directives.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/predeclared.hpp"
#include "wgsl/constants/evaluate.hpp"

namespace quire::wgsl::check {

namespace {

Operand check_literal(Context& context, const Expression& literal) {
  if (!literal.is(Expression::Kind::number)) {
    const ir::Number truth{.integer = literal.is(Expression::Kind::true_) ? 1 : 0};
    return early_operand({context.scalar(Scalar::boolean), {truth}}, literal.span);
  }
  try {
    Operand number = early_operand(read_literal(context.types(), literal.text), literal.span);
    require_scalar(context, number.type->scalar, literal);
    return number;
  } catch (const Undefined& undefined) {
    context.fail(literal.span, "{}", undefined.reason);
  }
}

Operand check_name(Context& context, const Expression& name) {
  const Declaration* declared = name.declaration;
  if (declared == nullptr && !predeclared_type(name.text) && !ir::builtin_named(name.text)) {
    context.fail(name.span, "unknown name '{}'", name.text);
  }
  if (declared == nullptr || declared->kind > Declaration::Kind::parameter) {
    context.fail(name.span, "'{}' is not a value", name.text);
  }
  if (!name.operands.empty()) context.fail(name.span, "'{}' takes no template list", name.text);
  Operand meaning = context.symbols[declared->id].meaning;
  meaning.span = name.span;
  return meaning;
}

Operand check_address_of(Context& context, const Expression& expression) {
  const Operand place = check_expression(context, expression.operands[0]);
  if (!place.is_reference) context.fail(expression.span, "this has no address");
  if (place.value->is(Op::element) &&
      place.value->operands[0]->type->element->is(Type::Kind::vector)) {
    context.fail(expression.span, "this has no address: it is a component of a vector");
  }
  return runtime_operand(place.value, expression.span);
}

Operand check_indirection(Context& context, const Expression& expression) {
  const Operand pointer = check_value(context, expression.operands[0]);
  if (!pointer.type->is_pointer()) {
    context.fail(expression.span, "{} is not a pointer", pointer.type->name);
  }
  return reference_to(pointer.value, expression.span);
}

Operand check_operator(Context& context, const Expression& expression) {
  const std::size_t count = expression.operands.size();
  std::array<Operand, 2> operands{
      check_value(context, expression.operands[0]),
      count == 2 ? check_value(context, expression.operands[1]) : Operand{}};
  return apply_operator(context, expression.op, std::span(operands).first(count), expression.span);
}

/// `&&` or `||`, from its left operand on.
Operand finish_short_circuit(Context& context, const Expression& expression, const Operand& left) {
  const Type* boolean = context.scalar(Scalar::boolean);
  const bool decides = known_integer(left) == (expression.op == Op::bit_or ? 1 : 0);
  Evaluation guarded = context.evaluation;
  if (decides || !left.known) guarded.skipped_from = std::min(guarded.skipped_from, left.phase);

  Operand right;
  const ir::Block work = context.builder.gather([&] {
    const Scoped scope(context.evaluation, guarded);
    right = check_value(context, expression.operands[1]);
  });
  if (left.type != boolean || right.type != boolean) {
    context.fail(expression.span, "'{0}{0}' cannot combine {1} and {2}", name_of(expression.op),
                 left.type->name, right.type->name);
  }
  const Phase phase = std::max(left.phase, right.phase);
  if (phase != Phase::runtime) {
    return {.type = boolean,
            .span = expression.span,
            .phase = phase,
            .known = decides || !left.known ? left.known : right.known};
  }
  ir::Value first = value_of(context, left);
  ir::Builder& builder = context.at(expression.span);
  ir::Value result = builder.short_circuit(expression.op, first, [&] {
    for (ir::Value instruction : work) builder.keep(*instruction);
    return value_of(context, right);
  });
  return runtime_operand(result, expression.span);
}

}  // namespace

Operand check_expression(Context& context, const Expression& expression) {
  count_operations(context, 1);
  switch (expression.kind) {
    case Expression::Kind::name: return check_name(context, expression);
    case Expression::Kind::call: return check_call_for_value(context, expression);
    case Expression::Kind::operator_: return check_operator(context, expression);
    case Expression::Kind::address_of: return check_address_of(context, expression);
    case Expression::Kind::indirection: return check_indirection(context, expression);
    case Expression::Kind::short_circuit:
      return finish_short_circuit(context, expression,
                                  check_value(context, expression.operands[0]));
    case Expression::Kind::element:
    case Expression::Kind::member:
      return check_access(context, expression, check_expression(context, expression.operands[0]));
    case Expression::Kind::string:
      context.fail(expression.span, "WGSL has no strings; only 'print' takes one, as its format");
    default: return check_literal(context, expression);
  }
}

Operand check_value(Context& context, const Expression& expression) {
  Operand operand = check_expression(context, expression);
  load(context, operand);
  count_operations(context, copy_operations(operand.type));
  return operand;
}

Operand check_value(Context& context, const Expression& expression, const Type* wanted) {
  Operand operand = check_value(context, expression);
  convert_to(context, operand, wanted);
  return operand;
}

Operand early_value(Context& context, const Expression& expression, Phase latest) {
  const Scoped needed(context.evaluation.may_wait, false);
  Operand operand = check_value(context, expression);
  if (operand.phase > latest) {
    context.fail(operand.span, "this must be a constant{}",
                 latest == Phase::override ? " or an override" : "");
  }
  return operand;
}

Operand apply_operator(Context& context, Op op, std::span<Operand> operands, Span span) {
  const std::array given{operands.front().type, operands.back().type};
  const std::optional overload =
      ir::resolve_overload(context.types(), op, std::span(given).first(operands.size()),
                           latest_phase(operands) == Phase::constant);
  if (!overload) {
    if (operands.size() == 1)
      context.fail(span, "'{}' does not take {}", name_of(op), given[0]->name);
    context.fail(span, "'{}' cannot combine {} and {}", name_of(op), given[0]->name,
                 given[1]->name);
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    convert_to(context, operands[i], overload->parameters[i]);
  }
  return compute(context, op, overload->result, operands, span);
}

void require_scalar(const Context& context, Scalar scalar, const Expression& spelled) {
  if (scalar == Scalar::f16) require_f16(context, spelled.span, spelled.text);
  if (scalar == Scalar::i64 || scalar == Scalar::u64 || scalar == Scalar::f64) {
    require_our_extensions(context, spelled.span, spelled.text);
  }
}

}  // namespace quire::wgsl::check
