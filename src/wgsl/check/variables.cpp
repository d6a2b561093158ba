#include "wgsl/check/variables.hpp"

#include <algorithm>
#include <cmath>

#include "wgsl/check/attributes.hpp"
#include "wgsl/check/cost.hpp"
#include "wgsl/check/expressions.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/tolerated.hpp"
#include "wgsl/check/types.hpp"
#include "wgsl/constants/evaluate.hpp"

namespace quire::wgsl::check {

namespace {

/// The initializer, converted to the type that is declared or else made concrete. Without one, it
/// has only that type.
Operand check_initializer(Context& context, const Declaration& declaration, Phase latest) {
  const Type* type = declaration.type ? check_type(context, *declaration.type) : nullptr;
  if (!declaration.value) return {.type = type};
  Operand initial = latest == Phase::runtime ? check_value(context, *declaration.value)
                                             : early_value(context, *declaration.value, latest);
  if (type != nullptr) {
    convert_to(context, initial, type);
  } else if (!declaration.is(Declaration::Kind::const_)) {
    make_concrete(context, initial);
  }
  return initial;
}

void check_let(Context& context, const Declaration& declaration) {
  const Operand initial = check_initializer(context, declaration, Phase::runtime);
  ir::Value value = opaque_value_of(context, initial);
  if (value->name.empty() && !value->type->is_pointer()) value->name = declaration.name;
  context.symbols[declaration.id].meaning =
      declaration.can_be_skipped
          ? reference_to(keep_outside_loop(context, declaration, value), declaration.span)
          : runtime_operand(value, declaration.span);
}

Memory check_qualifiers(const Context& context, const Declaration& variable, Memory otherwise) {
  const std::vector<Expression>& qualifiers = variable.qualifiers;
  if (qualifiers.empty()) return otherwise;
  if (qualifiers.size() > 2) {
    context.fail(qualifiers[2].span, "'var' takes only an address space and an access mode");
  }
  return check_memory(context, qualifiers[0], qualifiers.size() == 2 ? &qualifiers[1] : nullptr);
}

void check_local_var(Context& context, const Declaration& variable) {
  const Memory memory =
      check_qualifiers(context, variable, {Space::function, ir::Access::read_write});
  if (memory.space != Space::function) {
    context.fail(variable.span, "a var<{}> must be declared outside any function",
                 name_of(memory.space));
  }
  const Operand initial = check_initializer(context, variable, Phase::runtime);
  check_storable(context, initial.type, memory, variable.span);
  limit_value(context, initial.type, variable.span);
  count_variable(context, *initial.type);
  ir::Value value = variable.value ? value_of(context, initial) : nullptr;
  ir::Builder& builder = context.at(variable.span);
  ir::Value pointer = variable.can_be_skipped
                          ? keep_outside_loop(context, variable,
                                              value != nullptr ? value : builder.zero(initial.type))
                          : builder.var(std::string(variable.name), initial.type, value);
  context.symbols[variable.id].meaning = reference_to(pointer, variable.span);
}

void check_binding(Context& context, const Declaration& variable, Space space) {
  using enum Attribute::Kind;
  Global& global = context.global();
  if (space < Space::uniform) {
    check_placement(context, variable.attributes, {}, fmt::format("a var<{}>", name_of(space)));
    // Reflection sorts by these, and so lists an immediate after the resources that have them.
    global.group = global.binding = u32_max;
    return;
  }
  check_placement(context, variable.attributes, {group, binding}, "a resource");
  const std::optional group_number = integer_attribute(context, variable.attributes, group);
  const std::optional binding_number = integer_attribute(context, variable.attributes, binding);
  if (!group_number || !binding_number) {
    context.fail(variable.span, "'{}' needs @group and @binding", variable.name);
  }
  global.group = *group_number;
  global.binding = *binding_number;
}

ir::Constant fit_override(const Context& context, const Declaration& declaration, const Type* type,
                          double given) {
  const Scalar scalar = type->scalar;
  try {
    if (std::isfinite(given)) {
      const ir::Constant exact{context.scalar(Scalar::abstract_float), {{.real = given}}};
      ir::Constant fitted = convert(exact, type);
      const i64 bits = fitted.scalars[0].integer;
      const double held = is_unsigned(scalar) ? static_cast<double>(static_cast<u64>(bits))
                                              : static_cast<double>(bits);
      if (is_float(scalar) || held == given) return fitted;
    }
  } catch (const Undefined&) {  // NOLINT(bugprone-empty-catch): it is refused below.
  }
  quire::fail("the override '{}' is {}, which cannot hold {}", declaration.name, type->name, given);
}

std::optional<double> value_given_for(const Context& context, const Declaration& declaration) {
  const std::map<std::string, double>& values = context.options.overrides;
  const std::optional id = context.globals[declaration.id].override_id;
  const auto by_name = values.find(std::string(declaration.name));
  const auto by_id = id ? values.find(std::to_string(*id)) : values.end();
  if (by_id == values.end()) {
    return by_name == values.end() ? std::nullopt : std::optional(by_name->second);
  }
  if (by_name != values.end()) {
    quire::fail("the override '{}' is given both by name and by id", declaration.name);
  }
  return by_id->second;
}

}  // namespace

void check_local(Context& context, const Declaration& declaration) {
  switch (declaration.kind) {
    case Declaration::Kind::let: return check_let(context, declaration);
    case Declaration::Kind::var: return check_local_var(context, declaration);
    case Declaration::Kind::const_: return check_const(context, declaration);
    default: return check_const_assert(context, declaration);
  }
}

void check_const(Context& context, const Declaration& declaration) {
  Symbol& symbol = context.symbols[declaration.id];
  symbol.name = declaration.name;
  symbol.meaning = check_initializer(context, declaration, Phase::constant);
  if (!symbol.meaning.type->is_plain()) symbol.meaning.named = &symbol;
}

void check_const_assert(Context& context, const Declaration& declaration) {
  Operand claim = early_value(context, *declaration.value, Phase::constant);
  convert_to(context, claim, context.scalar(Scalar::boolean));
  if (known_integer(claim) == 0) context.fail(claim.span, "this const_assert is false");
}

void check_global_var(Context& context, const Declaration& variable) {
  const Memory memory = check_qualifiers(context, variable, {Space::handle, ir::Access::read});
  const Space space = memory.space;
  if (space == Space::function) {
    context.fail(variable.span, "a var<function> must be declared inside a function");
  }
  const Operand initial = space == Space::workgroup && !variable.value
                              ? Operand{.type = check_any_type(context, *variable.type)}
                              : check_initializer(context, variable, Phase::override);
  const Type* type = context.global().stored = initial.type;
  if (space != Space::handle) {
    type = check_storable(context, type, memory, variable.span);
  } else if (!type->is_handle()) {
    context.fail(variable.span, "a var of type {} cannot be declared here without an address space",
                 type->name);
  }
  if (variable.value && space != Space::private_) {
    context.diagnostics.fail_if_used(initial.span, "a var<{}> cannot have an initializer",
                                     name_of(space));
  }
  context.global().space = space;
  check_binding(context, variable, space);

  if (space == Space::private_) {
    limit_value(context, type, variable.span);
    count_variable(context, *type);
  } else if (space == Space::workgroup) {
    context.restrict_to(ShaderStage::compute, variable.span, variable.name);
  } else if ((type->is_handle() ? type->texture.access : memory.access) != ir::Access::read) {
    context.bar_from(ShaderStage::vertex, variable.span, variable.name);
  }

  ir::Value value =
      initial.known && space == Space::private_ ? value_of(context, initial) : nullptr;
  const Type* held =
      space == Space::handle ? type : context.types().pointer(space, type, memory.access);
  ir::Value made = context.at(variable.span).global(std::string(variable.name), held, value);
  context.symbols[variable.id].meaning = space == Space::handle
                                             ? runtime_operand(made, variable.span)
                                             : reference_to(made, variable.span);
}

void check_override(Context& context, const Declaration& declaration) {
  check_placement(context, declaration.attributes, {Attribute::Kind::id}, "an override");
  context.global().override_id =
      integer_attribute(context, declaration.attributes, Attribute::Kind::id);
  const std::optional given = value_given_for(context, declaration);

  // A value that is given replaces the initializer, which is then not evaluated and uses nothing.
  const Scoped replaced(context.evaluation.skipped_from, given ? Phase::override : Phase::runtime);
  Operand initial = check_initializer(context, declaration, Phase::override);
  if (!initial.type->is(Type::Kind::scalar)) {
    context.fail(declaration.span, "an override must be a scalar, not {}", initial.type->name);
  }
  if (given) {
    initial =
        early_operand(fit_override(context, declaration, initial.type, *given), declaration.span);
    context.names.dependencies.uses[declaration.id].clear();
  } else if (!declaration.value) {
    context.evaluation_fault(
        Phase::override, declaration.span,
        fmt::format("the override '{}' has no default, and was given no value", declaration.name));
  }
  initial.phase = Phase::override;
  context.symbols[declaration.id].meaning = std::move(initial);
}

void check_override_keys(Context& context) {
  constexpr u32 greatest_id = 65535;
  std::vector<std::string> names;
  std::map<std::string, u32> owners;
  for (const Declaration& declaration : context.declarations()) {
    if (!declaration.is(Declaration::Kind::override)) continue;
    owners.emplace(names.emplace_back(declaration.name), declaration.id);
    const std::optional id = context.globals[declaration.id].override_id;
    if (!id) continue;
    const Span span = find(declaration.attributes, Attribute::Kind::id)->span;
    const auto [first, is_new] = owners.emplace(std::to_string(*id), declaration.id);
    if (!is_new) {
      context.diagnostics.tolerate(Cause::attribute, span, "'{}' already has @id({})",
                                   context.declarations()[first->second].name, *id);
    } else if (*id > greatest_id) {
      context.diagnostics.tolerate(Cause::attribute, span, "@id({}) is over the limit of {}", *id,
                                   greatest_id);
    }
  }
  for (const auto& [key, value] : context.options.overrides) {
    if (!owners.contains(key)) {
      quire::fail("the kernel has no override '{}'; it has {}", key, quoted_list(names));
    }
  }
}

}  // namespace quire::wgsl::check
