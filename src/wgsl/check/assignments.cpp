#include "wgsl/check/assignments.hpp"

#include <algorithm>

#include "wgsl/check/access.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/expressions.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/tolerated.hpp"

namespace quire::wgsl::check {

namespace {

/// What is assigned to: a reference, or several components of the vector that one refers to.
struct Target {
  Operand place;
  std::optional<Swizzle> swizzle{};
};

const Type* assigned_type(const Context& context, const Target& target) {
  const Type* type = target.place.type;
  return target.swizzle ? context.types().vector(type->scalar, target.swizzle->count) : type;
}

/// `v.zyx[i]` is the component of `v` that lane `i` of the swizzle names.
Target indexed_swizzle(Context& context, const Expression& access, const Target& outer) {
  const Operand index = check_index(context, access.operands[1], *assigned_type(context, outer));
  ir::Constant lanes =
      ir::Constant::splat(context.types().vector(Scalar::u32, outer.swizzle->count));
  for (u32 i = 0; i < outer.swizzle->count; ++i) lanes.scalars[i].integer = outer.swizzle->lanes[i];
  ir::Builder& builder = context.builder;
  ir::Value position = value_of(context, index);
  builder.span = access.span;
  ir::Value lane = index.known
                       ? builder.constant(lanes.part(static_cast<u32>(*known_integer(index))))
                       : builder.element(builder.constant(lanes), position);
  return {reference_to(builder.element(outer.place.value, lane), access.span)};
}

Target check_target(Context& context, const Expression& expression) {
  const bool is_member = expression.is(Expression::Kind::member);
  if (!is_member && !expression.is(Expression::Kind::element)) {
    return {check_expression(context, expression)};
  }
  count_operations(context, 1);
  Target outer = check_target(context, expression.operands[0]);
  outer.place = through_pointer(std::move(outer.place));
  if (outer.swizzle && !is_member) return indexed_swizzle(context, expression, outer);
  if (!is_member || !outer.place.is_reference || !outer.place.type->is(Type::Kind::vector)) {
    return {check_access(context, expression, std::move(outer.place))};
  }

  Swizzle swizzle = check_swizzle(context, expression, *assigned_type(context, outer));
  for (u32 i = 0; outer.swizzle && i < swizzle.count; ++i) {
    swizzle.lanes[i] = outer.swizzle->lanes[swizzle.lanes[i]];
  }
  if (swizzle.count > 1) return {std::move(outer.place), swizzle};
  ir::Value component = context.at(expression.span).part(outer.place.value, swizzle.lanes[0]);
  return {reference_to(component, expression.span)};
}

void require_writable(const Context& context, const Expression& expression, const Target& target) {
  const Operand& place = target.place;
  if (!place.is_reference && expression.is(Expression::Kind::name)) {
    context.fail(expression.span, "'{}' cannot be assigned to: only a var can", expression.text);
  }
  if (!place.is_reference) {
    context.fail(expression.span, "this cannot be assigned to: only a var, or a part of one, can");
  }
  if (place.value->type->access == ir::Access::read) {
    context.fail(expression.span, "'{}' is read-only, so it cannot be assigned to",
                 ir::root_of(place.value)->name);
  }
  require_whole_access(context, place);
  if (!target.swizzle) return;
  const std::span lanes = std::span(target.swizzle->lanes).first(target.swizzle->count);
  if (std::ranges::any_of(lanes, [&](auto lane) { return std::ranges::count(lanes, lane) > 1; })) {
    context.fail(expression.span, "this cannot be assigned to: it names a component twice");
  }
}

Operand old_value(Context& context, const Target& target, Span span) {
  ir::Builder& builder = context.at(span);
  ir::Value value = builder.load(target.place.value);
  if (target.swizzle) value = builder.swizzle(value, target.swizzle->lanes, target.swizzle->count);
  return runtime_operand(value, span);
}

Operand new_value(Context& context, const Statement& statement, const Target& target) {
  if (statement.is(Statement::Kind::assignment))
    return check_value(context, statement.expressions[1]);

  std::array<Operand, 2> operands{old_value(context, target, statement.expressions[0].span)};
  const Type* type = operands[0].type;
  if (statement.is(Statement::Kind::compound_assignment)) {
    operands[1] = check_value(context, statement.expressions[1]);
  } else if (type->is_integer_scalar()) {
    operands[1] = early_operand({type, {{.integer = 1}}}, statement.span);
  } else {
    context.fail(statement.span, "'{0}{0}' needs an integer, not {1}", name_of(statement.op),
                 type->name);
  }
  return apply_operator(context, statement.op, operands, statement.span);
}

/// The whole vector, read once `value` has been evaluated, with the swizzle's components replaced.
ir::Value merge_components(ir::Builder& builder, const Target& target, ir::Value value) {
  const Type* vector = target.place.type;
  ir::Values components(vector->count);
  for (u32 i = 0; i < target.swizzle->count; ++i) {
    components[target.swizzle->lanes[i]] = builder.part(value, i);
  }
  ir::Value old = builder.load(target.place.value);
  for (u32 i = 0; i < vector->count; ++i) {
    if (components[i] == nullptr) components[i] = builder.part(old, i);
  }
  if (!value->is(Op::constant) || target.swizzle->count < vector->count) {
    return builder.construct(vector, std::move(components));
  }
  ir::Constant whole{vector, {}};
  for (ir::Value component : components) whole.scalars.push_back(component->constant().scalars[0]);
  return builder.constant(std::move(whole));
}

}  // namespace

void check_assignment(Context& context, const Statement& statement) {
  const Expression& left = statement.expressions[0];
  const Target target = check_target(context, left);
  require_writable(context, left, target);
  count_operations(context, copy_operations(target.place.type));

  Operand assigned = new_value(context, statement, target);
  if (target.place.type->override_sized) {
    convert_to(context, assigned, fixed_size_of(context, target.place.type, left.span));
    return store_override_sized(context, target.place, value_of(context, assigned));
  }
  convert_to(context, assigned, assigned_type(context, target));
  ir::Value value = value_of(context, assigned);
  ir::Builder& builder = context.at(statement.span);
  builder.store(target.place.value,
                target.swizzle ? merge_components(builder, target, value) : value);
}

}  // namespace quire::wgsl::check
