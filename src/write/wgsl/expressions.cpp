#include "write/wgsl/expressions.hpp"

namespace quire::write {

using ir::Instruction;
using ir::Op;

namespace {

constexpr std::string_view components = "xyzw";

/// Only these may be mixed without parentheses. WGSL gives the others no order.
enum class Precedence : std::uint8_t { none, comparison, sum, product, unary };

Precedence precedence_of(const Instruction& value) {
  if (value.operands.size() == 1) return Precedence::unary;
  if (value.is(Op::multiply) || value.is(Op::divide) || value.is(Op::remainder))
    return Precedence::product;
  if (value.is(Op::add) || value.is(Op::subtract)) return Precedence::sum;
  return is_comparison(value.op) ? Precedence::comparison : Precedence::none;
}

}  // namespace

const std::string& Expressions::declare(const Instruction& value) {
  return locals_[value.id] = declarations_.names.local(value.name);
}

const std::string& Expressions::declare(const ir::Function& function) {
  return functions_[function.id] = declarations_.names.global(function.name);
}

void Expressions::use(const Instruction& value) {
  if (value.is(Op::constant)) {
    text_ += declarations_.constant(value);
  } else if (value.is(Op::global)) {
    text_ += declarations_.global(value);
  } else if (inlining_.is_inlined(value)) {
    define(value);
  } else if (value.is(Op::parameter) && value.type->is_pointer()) {
    text_.append("(*").append(locals_[value.id]).append(")");
  } else {
    text_ += locals_[value.id];
  }
}

bool Expressions::is_inlined_operator(const Instruction& value) const {
  return is_operator(value.op) && inlining_.is_inlined(value);
}

void Expressions::use_in_parentheses(const Instruction& value, bool needed) {
  if (needed) text_ += '(';
  use(value);
  if (needed) text_ += ')';
}

void Expressions::use_whole(const Instruction& value) {
  use_in_parentheses(value, is_inlined_operator(value));
}

void Expressions::define(const Instruction& value) {
  // A value may have a type that is written nowhere, and that still needs a directive.
  if (value.type != nullptr && value.type->is_numeric()) declarations_.type(value.type);
  declarations_.uses_subgroups |= ir::effect_of(value.op) == ir::Effect::subgroup;
  switch (value.op) {
    case Op::load:
    case Op::let: return use(*value.operands[0]);
    case Op::member:
    case Op::element:
    case Op::swizzle: return part(value);
    case Op::construct:
    case Op::convert: return call(declarations_.type(value.type), value.operands);
    case Op::bitcast:
      return call(fmt::format("bitcast<{}>", declarations_.type(value.type)), value.operands);
    case Op::call: return call(functions_[value.callee().id], value.operands);
    default: break;
  }
  if (is_builtin(value.op)) return call(name_of(value.op), value.operands);
  if (value.operands.size() == 2) return binary(value);
  text_ += name_of(value.op);
  use_whole(*value.operands[0]);
}

void Expressions::binary(const Instruction& value) {
  const Precedence outer = precedence_of(value);
  const auto side = [&](const Instruction& operand, bool is_left) {
    const Precedence inner =
        is_inlined_operator(operand) ? precedence_of(operand) : Precedence::unary;
    const bool binds = inner == Precedence::unary || (outer != Precedence::none && inner > outer) ||
                       (is_left && inner == outer && outer >= Precedence::sum);
    use_in_parentheses(operand, !binds);
  };
  side(*value.operands[0], true);
  text_.append(" ").append(name_of(value.op)).append(" ");
  side(*value.operands[1], false);
}

void Expressions::part(const Instruction& value) {
  const ir::Type* type = &ir::whole_of(value);
  use_whole(*value.operands[0]);
  if (value.is(Op::member)) {
    text_.append(".").append(declarations_.member(type, value.index()));
  } else if (value.is(Op::swizzle)) {
    text_ += '.';
    for (u32 i = 0; i < value.type->count; ++i) text_ += components[value.lanes()[i]];
  } else if (const Instruction& index = *value.operands[1];
             type->is(ir::Type::Kind::vector) && index.is(Op::constant)) {
    text_ += {'.', components[static_cast<std::size_t>(index.constant().scalars[0].integer)]};
  } else {
    text_ += '[';
    use(index);
    text_ += ']';
  }
}

void Expressions::call(std::string_view function, const ir::Values& arguments) {
  text_.append(function).append("(");
  for (const ir::Value& argument : arguments) {
    if (&argument != arguments.data()) text_ += ", ";
    if (argument->type->is_pointer()) text_ += '&';
    // With a '>' in a later argument, a '<' would open a template list.
    use_in_parentheses(*argument, argument->is(Op::less) && inlining_.is_inlined(*argument) &&
                                      &argument != &arguments.back());
  }
  text_ += ')';
}

}  // namespace quire::write
