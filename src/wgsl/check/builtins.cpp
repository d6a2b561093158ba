#include "wgsl/check/builtins.hpp"

#include <algorithm>

#include "ir/overloads.hpp"
#include "wgsl/check/directives.hpp"
#include "wgsl/check/tolerated.hpp"
#include "wgsl/check/types.hpp"

namespace quire::wgsl::check {

namespace {

/// An argument that, if it is early, must have every component in a range.
struct BoundedArgument {
  std::size_t index;
  std::string_view name;
  i64 least;
  i64 most;
  bool must_be_constant;
};

std::optional<BoundedArgument> bounded_argument(Op op, std::span<const Operand> arguments) {
  constexpr i64 last_lane = 127;
  switch (op) {
    case Op::quad_broadcast: return BoundedArgument{1, "id", 0, 3, true};
    case Op::subgroup_broadcast: return BoundedArgument{1, "id", 0, last_lane, true};
    case Op::subgroup_shuffle: return BoundedArgument{1, "id", 0, last_lane, false};
    case Op::subgroup_shuffle_xor: return BoundedArgument{1, "mask", 0, last_lane, false};
    case Op::subgroup_shuffle_up:
    case Op::subgroup_shuffle_down: return BoundedArgument{1, "delta", 0, last_lane, false};
    default: break;
  }
  const bool samples =
      op >= Op::texture_gather && op != Op::texture_load && op != Op::texture_store;
  if (samples && arguments.back().type->is(Type::Kind::vector) &&
      is_integer(arguments.back().type->scalar)) {
    return BoundedArgument{arguments.size() - 1, "offset", -8, 7, true};
  }
  return std::nullopt;
}

void check_bounds(Context& context, Op op, const BoundedArgument& rule, Operand& argument) {
  if (rule.must_be_constant && argument.phase != Phase::constant) {
    context.diagnostics.fail_if_used(argument.span, "the {} of '{}' must be a constant", rule.name,
                                     name_of(op));
  }
  if (!argument.known) return;
  for (const ir::Number& number : argument.known->scalars) {
    if (number.integer >= rule.least && number.integer <= rule.most) continue;
    context.evaluation_fault(
        argument.phase, argument.span,
        fmt::format("the {} of '{}' must be from {} to {}, not {}", rule.name, name_of(op),
                    rule.least, rule.most, number.integer),
        rule.must_be_constant ? std::nullopt : std::optional(Cause::builtin_argument));
    argument = runtime_operand(opaque_value_of(context, argument), argument.span);
    return;
  }
}

void check_availability(Context& context, Op op, Span span) {
  const ir::Effect effect = effect_of(op);
  if (op == Op::subgroup_barrier) require_our_extensions(context, span, name_of(op));
  if (effect == ir::Effect::subgroup && op != Op::subgroup_barrier) {
    require_subgroups(context, span, name_of(op));
  }
  if (effect == ir::Effect::barrier) context.restrict_to(ShaderStage::compute, span, name_of(op));
  if (effect == ir::Effect::derivative)
    context.restrict_to(ShaderStage::fragment, span, name_of(op));
  if (effect == ir::Effect::subgroup) context.bar_from(ShaderStage::vertex, span, name_of(op));
}

/// The type that `bitcast` is asked for. No other builtin has a template list.
const Type* template_argument(Context& context, Op op, const Expression& called) {
  if (op == Op::bitcast) {
    if (called.operands.size() != 1) context.fail(called.span, "'bitcast' needs a type");
    return check_type(context, called.operands[0]);
  }
  if (!called.operands.empty())
    context.fail(called.span, "'{}' takes no template list", called.text);
  return nullptr;
}

ir::Overload choose_overload(Context& context, Op op, const Expression& call,
                             const Operands& arguments) {
  const Type* target = template_argument(context, op, call.operands[0]);
  std::vector<const Type*> given(arguments.size());
  std::ranges::transform(arguments, given.begin(), &Operand::type);
  const bool is_constant = is_evaluable(op) && latest_phase(arguments) == Phase::constant;
  std::optional overload = ir::resolve_overload(context.types(), op, given, is_constant, target);
  if (overload) return std::move(*overload);

  const std::string name =
      target != nullptr ? fmt::format("bitcast<{}>", target->name) : std::string(name_of(op));
  const Error error = context.module.source().error(
      call.span, fmt::format("'{}' does not take {}", name, describe_types(arguments)));
  throw Error(error.kind(),
              fmt::format("{}\nIt takes:\n{}", error.what(), ir::describe_overloads(op)),
              error.position());
}

}  // namespace

Operand check_builtin_call(Context& context, Op op, const Expression& call, Operands& arguments) {
  check_availability(context, op, call.operands[0].span);
  if (std::optional result = tolerate_builtin_call(context, op, call, arguments)) return *result;
  ir::Overload overload = choose_overload(context, op, call, arguments);
  if (op == Op::bitcast) tolerate_bit_pattern(context, arguments[0], overload.parameters[0]);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    convert_to(context, arguments[i], overload.parameters[i]);
  }
  if (const std::optional rule = bounded_argument(op, arguments)) {
    check_bounds(context, op, *rule, arguments[rule->index]);
  }
  if (op == Op::texture_gather && !arguments[0].type->is_handle()) {
    check_bounds(context, op, {0, "component", 0, 3, true}, arguments[0]);
  }
  if (op == Op::bitcast && arguments[0].type == overload.result) {
    arguments[0].span = call.span;
    return arguments[0];
  }

  if (op == Op::pow) {
    if (std::optional power = tolerate_power(context, arguments, call.span)) return *power;
  }

  Operand result = compute(context, op, overload.result, arguments, call.span);
  if (effect_of(op) == ir::Effect::subgroup) {
    context.call_severities.emplace(result.value, context.severities.subgroup);
  } else if (effect_of(op) == ir::Effect::derivative) {
    context.call_severities.emplace(result.value, context.severities.derivative);
  }
  return result;
}

}  // namespace quire::wgsl::check
