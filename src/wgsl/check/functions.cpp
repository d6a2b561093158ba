#include "wgsl/check/functions.hpp"

#include "wgsl/check/attributes.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/directives.hpp"
#include "wgsl/check/interface.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/statements.hpp"
#include "wgsl/check/types.hpp"

namespace quire::wgsl::check {

namespace {

std::optional<ShaderStage> check_stage(Context& context, const Declaration& function) {
  using enum Attribute::Kind;
  const syntax::Attributes& attributes = function.attributes;
  if (find(attributes, compute) != nullptr) {
    check_placement(context, attributes, {compute, workgroup_size, must_use, diagnostic},
                    "a compute entry point");
    const Attribute* size = find(attributes, workgroup_size);
    if (size == nullptr) context.fail(function.span, "'{}' needs @workgroup_size", function.name);
    context.global().workgroup_size = check_workgroup_size(context, *size);
    return ShaderStage::compute;
  }
  if (find(attributes, fragment) != nullptr) {
    check_placement(context, attributes, {fragment, must_use, diagnostic},
                    "a fragment entry point");
    return ShaderStage::fragment;
  }
  const bool is_vertex = find(attributes, vertex) != nullptr;
  check_placement(context, attributes, {vertex, must_use, diagnostic},
                  is_vertex ? "a vertex entry point" : "a function without @compute");
  return is_vertex ? std::optional(ShaderStage::vertex) : std::nullopt;
}

/// Those of a parameter or a result.
void check_passing_attributes(Context& context, const syntax::Attributes& attributes,
                              const Type& type) {
  using enum Attribute::Kind;
  if (!context.global().stage) {
    return check_placement(context, attributes, {}, "what an ordinary function takes or returns");
  }
  check_placement(context, attributes, {builtin, location, interpolate, invariant},
                  "what an entry point takes or returns");
  check_stage_attributes(context, attributes, type);
}

const Type* check_result(Context& context, const Declaration& function) {
  const Type* type = function.type ? check_type(context, *function.type) : nullptr;
  if (type != nullptr) {
    if (!type->is_constructible) {
      context.fail(function.type->span, "a function cannot return {}",
                   type->is_pointer() ? "a pointer" : type->name);
    }
    limit_value(context, type, function.type->span);
    check_passing_attributes(context, function.result_attributes, *type);
  } else if (const Attribute* must_use = find(function.attributes, Attribute::Kind::must_use)) {
    context.diagnostics.tolerate(Cause::attribute, must_use->span,
                                 "@must_use cannot be put on a function that returns nothing");
  }

  const std::optional stage = context.global().stage;
  if (!stage) return type;
  if (stage == ShaderStage::compute && type != nullptr) {
    context.diagnostics.fail_if_used(function.type->span,
                                     "a compute entry point cannot return a value");
    return type;
  }
  Interface outputs(context, *stage, Interface::Direction::output);
  if (type != nullptr) outputs.add(function.result_attributes, *type, function.type->span);
  if (stage == ShaderStage::vertex && !outputs.has_builtin("position")) {
    context.diagnostics.fail_if_used(function.span,
                                     "a vertex entry point must return @builtin(position)");
  }
  return type;
}

const Type* check_parameter_type(Context& context, const Declaration& parameter) {
  const Type* type = check_type(context, *parameter.type);
  if (!type->is_constructible && !type->is_pointer() && !type->is_handle()) {
    context.fail(parameter.type->span, "a parameter cannot be {}; take a pointer to it",
                 type->name);
  }
  limit_value(context, type, parameter.type->span);
  check_passing_attributes(context, parameter.attributes, *type);
  return type;
}

/// In the IR each parameter of an entry point is one input, so a struct is made from its members.
ir::Value receive_inputs(Context& context, ir::Function& entry, const Declaration& parameter,
                         const Type* type, std::span<const ir::Input> inputs) {
  ir::Builder& builder = context.at(parameter.span);
  const auto receive = [&](std::string_view name, const Type* received, ir::Input input) {
    ir::Value made = builder.parameter(entry, std::string(name), received);
    made->detail = input;
    return made;
  };
  if (!type->is(Type::Kind::structure)) return receive(parameter.name, type, inputs[0]);

  ir::Values members(inputs.size());
  for (u32 i = 0; i < inputs.size(); ++i)
    members[i] = receive(type->members[i].name, type->part(i), inputs[i]);
  return ir::named(std::string(parameter.name), builder.construct(type, std::move(members)));
}

void declare_parameters(Context& context, const Declaration& declaration, ir::Function& function) {
  const std::optional stage = context.global().stage;
  std::optional<Interface> inputs;
  if (stage) inputs.emplace(context, *stage, Interface::Direction::input);
  for (const Declaration& parameter : declaration.fields) {
    const Type* type = check_parameter_type(context, parameter);
    ir::Value value =
        inputs ? receive_inputs(context, function, parameter, type,
                                inputs->add(parameter.attributes, *type, parameter.span))
               : context.at(parameter.span).parameter(function, std::string(parameter.name), type);
    context.symbols[parameter.id].meaning = runtime_operand(value, parameter.span);
  }
}

}  // namespace

void check_function(Context& context, const Declaration& declaration) {
  Global& global = context.global();
  global.stage = check_stage(context, declaration);
  const Scoped filtered(context.severities, filtered_by(context, declaration.attributes));
  const Type* result = check_result(context, declaration);
  ir::Function& function =
      context.module.add_function(std::string(declaration.name), result, declaration.span);
  global.function = &function;
  context.unreachable.emplace_back();
  function.body = context.builder.gather([&] {
    declare_parameters(context, declaration, function);
    check_body(context, declaration, result);
  });
}

}  // namespace quire::wgsl::check
