#include "wgsl/check/calls.hpp"

#include "wgsl/check/builtins.hpp"
#include "wgsl/check/constructors.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/expressions.hpp"
#include "wgsl/check/notes.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/predeclared.hpp"

namespace quire::wgsl::check {

namespace {

Operand call_function(Context& context, const Expression& call, std::span<Operand> arguments) {
  const Expression& called = call.operands[0];
  const Global& callee = context.globals[called.declaration->id];
  if (!called.operands.empty())
    context.fail(called.span, "'{}' takes no template list", called.text);
  if (callee.stage) {
    context.fail(called.span, "'{}' is an entry point, so it cannot be called", called.text);
  }
  const ir::Values& parameters = callee.function->parameters;
  if (parameters.size() != arguments.size()) {
    context.fail(call.span, "'{}' takes {} argument{}, not {}", called.text, parameters.size(),
                 parameters.size() == 1 ? "" : "s", arguments.size());
  }
  ir::Values values;
  values.reserve(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    convert_to(context, arguments[i], parameters[i]->type);
    values.push_back(value_of(context, arguments[i]));
  }
  count_call(context, callee);
  return runtime_operand(context.at(call.span).call(*callee.function, std::move(values)),
                         call.span);
}

bool names_function(const Expression& called) {
  return called.declaration != nullptr && called.declaration->is(Declaration::Kind::function);
}

Operand check_call(Context& context, const Expression& call) {
  const Expression& called = call.operands[0];
  if (is_print_or_assert(called)) {
    check_print_or_assert(context, call);
    return {};
  }
  Operands arguments;
  arguments.reserve(call.operands.size() - 1);
  for (const Expression& argument : std::span(call.operands).subspan(1)) {
    arguments.push_back(check_value(context, argument));
  }
  if (names_function(called)) return call_function(context, call, arguments);
  if (called.declaration == nullptr) {
    if (const std::optional op = ir::builtin_named(called.text)) {
      return check_builtin_call(context, *op, call, arguments);
    }
    if (!predeclared_type(called.text))
      context.fail(called.span, "unknown function '{}'", called.text);
  } else if (called.declaration->kind <= Declaration::Kind::parameter) {
    context.fail(called.span, "'{}' is not a function here, but the value declared at {}",
                 called.text, context.module.source().locate(called.declaration->span));
  }
  return check_constructor(context, call, arguments);
}

}  // namespace

Operand check_call_for_value(Context& context, const Expression& call) {
  Operand result = check_call(context, call);
  if (result.type == nullptr) context.fail(call.span, "'{}' gives no value", call.operands[0].text);
  return result;
}

void check_call_for_effect(Context& context, const Expression& call) {
  const Expression& called = call.operands[0];
  const Operand result = check_call(context, call);
  count_operations(context, 1 + copy_operations(result.type));
  if (result.type == nullptr) return;

  constexpr std::string_view unused = "the result of '{}' must be used";
  if (names_function(called)) {
    if (find(called.declaration->attributes, Attribute::Kind::must_use) == nullptr) return;
    return context.diagnostics.fail_if_used(call.span, unused, called.text);
  }
  const Op op = called.declaration == nullptr
                    ? ir::builtin_named(called.text).value_or(Op::construct)
                    : Op::construct;
  if (is_atomic(op)) return;
  if (op < Op::workgroup_uniform_load) context.fail(call.span, unused, called.text);
  context.diagnostics.tolerate(Cause::unused_result, call.span, unused, called.text);
}

}  // namespace quire::wgsl::check
