#include "wgsl/check/tolerated.hpp"

#include <algorithm>
#include <cmath>

#include "wgsl/check/cost.hpp"

namespace quire::wgsl::check {

namespace {

const Type* plain_form(Context& context, const Type* type) {
  if (!type->has_atomic) return type;
  if (type->is(Type::Kind::atomic)) return type->element;
  ir::Types& types = context.types();
  if (type->is(Type::Kind::array)) {
    const Type* element = plain_form(context, type->element);
    return type->runtime_sized ? types.runtime_array(element) : types.array(element, type->count);
  }
  const Type*& known = context.read_only_structs[type];
  if (known != nullptr) return known;
  std::vector<ir::Types::Field> fields;
  for (u32 i = 0; i < type->part_count(); ++i) {
    const Type::Member& member = type->members[i];
    fields.push_back({member.name, plain_form(context, member.type), i == 0 ? type->alignment : 0,
                      type->room_of(i)});
  }
  return known = types.structure(type->name + "_read_only", fields);
}

void copy_elements(ir::Builder& builder, ir::Value to, ir::Value from) {
  builder.count(builder.word(0), to->type->element->count, 1, [&](ir::Value index) {
    ir::Value element = builder.load(builder.element(from, index));
    builder.store(builder.element(to, index), element);
  });
}

/// Whether an abstract integer has a component that `holds` is true of.
bool has_integer(const Operand& operand, bool (*holds)(i64)) {
  return operand.type->scalar == Scalar::abstract_int && operand.known &&
         std::ranges::any_of(operand.known->scalars, holds, &ir::Number::integer);
}

}  // namespace

const Type* without_read_only_atomics(Context& context, const Type* type, Span span) {
  if (!type->has_atomic) return type;
  context.diagnostics.tolerate(Cause::read_only_atomic, span,
                               "storage that holds an atomic must be read_write");
  context.has_read_only_atomics = true;
  return plain_form(context, type);
}

const Type* fixed_size_of(Context& context, const Type* array, Span span) {
  context.diagnostics.tolerate(Cause::override_sized_array, span,
                               "there are no values of {}, since an override sizes it",
                               array->name);
  const Type* fixed = context.types().array(array->element, std::max(array->count, 1U));
  limit_value(context, fixed, span);
  return fixed;
}

ir::Value load_override_sized(Context& context, const Operand& array) {
  const Type* fixed = fixed_size_of(context, array.type, array.span);
  count_variable(context, *fixed);
  ir::Builder& builder = context.at(array.span);
  ir::Value copy = builder.var("", fixed);
  copy_elements(builder, copy, array.value);
  return builder.load(copy);
}

void store_override_sized(Context& context, const Operand& array, ir::Value value) {
  count_variable(context, *value->type);
  ir::Builder& builder = context.at(array.span);
  copy_elements(builder, array.value, builder.var("", value->type, value));
}

std::optional<Operand> tolerate_builtin_call(Context& context, Op op, const Expression& call,
                                             Operands& arguments) {
  if (op == Op::subgroup_ballot && arguments.empty()) {
    context.diagnostics.tolerate(Cause::builtin_argument, call.span,
                                 "'subgroupBallot' needs an argument, such as true");
    arguments.push_back(
        early_operand({context.scalar(Scalar::boolean), {{.integer = 1}}}, call.span));
  }
  if (op != Op::atomic_load || !context.has_read_only_atomics || arguments.size() != 1)
    return std::nullopt;
  const Type& given = *arguments[0].type;
  if (!given.is_pointer() || given.space != Space::storage || given.access != ir::Access::read ||
      !given.element->is(Type::Kind::scalar)) {
    return std::nullopt;
  }
  return runtime_operand(context.at(call.span).load(arguments[0].value), call.span);
}

void tolerate_bit_pattern(Context& context, const Operand& argument, const Type*& parameter) {
  const bool is_large = parameter->scalar == Scalar::i32 &&
                        has_integer(argument, [](i64 value) { return value > INT32_MAX; });
  const bool is_negative = parameter->scalar == Scalar::u32 &&
                           has_integer(argument, [](i64 value) { return value < 0; });
  if (!is_large && !is_negative) return;
  context.evaluation_fault(Phase::constant, argument.span,
                           is_large ? "this does not fit in i32; give it the suffix 'u'"
                                    : "this does not fit in u32; give it the suffix 'i'",
                           Cause::conversion);
  parameter = context.types().with_scalar(parameter, is_large ? Scalar::u32 : Scalar::i32);
}

std::optional<Operand> tolerate_power(Context& context, const Operands& arguments, Span span) {
  if (!are_known(arguments)) return std::nullopt;
  const Type* type = arguments[0].type;
  ir::Constant power =
      ir::Constant::splat(context.types().with_scalar(type, Scalar::abstract_float));
  bool is_defined = true;
  for (u32 i = 0; i < type->count; ++i) {
    const double base = arguments[0].known->scalars[i].real;
    const double exponent = arguments[1].known->scalars[i].real;
    is_defined &= base > 0 || (base == 0 && exponent > 0);
    power.scalars[i].real = std::pow(base, exponent);
    if (!std::isfinite(power.scalars[i].real)) return std::nullopt;
  }
  if (is_defined) return std::nullopt;
  const Phase phase = latest_phase(arguments);
  context.evaluation_fault(phase, span, "'pow' has no value for a negative base, or for 0 and 0",
                           Cause::undefined_constant);
  Operand result = early_operand(std::move(power), span, phase);
  convert_to(context, result, type);
  return result;
}

std::optional<ir::Constant> wide_shift(Op op, std::span<const Operand> operands) {
  const Scalar scalar = operands[0].type->scalar;
  if ((op != Op::shift_left && op != Op::shift_right) || !are_known(operands) ||
      (scalar != Scalar::i32 && scalar != Scalar::u32)) {
    return std::nullopt;
  }
  ir::Constant result = *operands[0].known;
  for (std::size_t i = 0; i < result.scalars.size(); ++i) {
    const i64 count = operands[1].known->scalars[i].integer;
    if (count >= 64) return std::nullopt;
    i64& value = result.scalars[i].integer;
    const auto bits = static_cast<u32>(op == Op::shift_left ? value << count : value >> count);
    value = scalar == Scalar::u32 ? i64{bits} : i64{static_cast<std::int32_t>(bits)};
  }
  return result;
}

ir::Value keep_outside_loop(Context& context, const Declaration& declaration, ir::Value value) {
  if (!value->type->is_constructible) {
    context.fail(declaration.span, "a 'continue' skips '{}', which the 'continuing' block uses",
                 declaration.name);
  }
  ir::Builder outside(context.module, *context.before_loop);
  outside.span = declaration.span;
  ir::Value pointer = outside.var(std::string(declaration.name), value->type);
  context.at(declaration.span).store(pointer, value);
  return pointer;
}

}  // namespace quire::wgsl::check
