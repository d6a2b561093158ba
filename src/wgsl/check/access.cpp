#include "wgsl/check/access.hpp"

#include <algorithm>

#include "wgsl/check/cost.hpp"
#include "wgsl/check/expressions.hpp"
#include "wgsl/check/operands.hpp"

namespace quire::wgsl::check {

namespace {

Operand part_like(const Operand& whole, ir::Value part, Span span) {
  return whole.is_reference ? reference_to(part, span) : runtime_operand(part, span);
}

/// A member or a component, whose place is always known.
Operand fixed_part(Context& context, const Operand& whole, u32 index, Span span) {
  if (whole.known) return early_operand(whole.known->part(index), span, whole.phase);
  if (whole.phase != Phase::runtime) return {whole.type->part(index), span, whole.phase};
  return part_like(whole, context.at(span).part(whole.value, index), span);
}

Operand swizzled(Context& context, Operand& vector, Swizzle swizzle, Span span) {
  load(context, vector);
  if (vector.phase == Phase::runtime) {
    return runtime_operand(context.at(span).swizzle(vector.value, swizzle.lanes, swizzle.count),
                           span);
  }
  const Type* type = context.types().vector(vector.type->scalar, swizzle.count);
  if (!vector.known) return {type, span, vector.phase};
  ir::Constant picked = ir::Constant::splat(type);
  for (u32 i = 0; i < swizzle.count; ++i)
    picked.scalars[i] = vector.known->scalars[swizzle.lanes[i]];
  return early_operand(std::move(picked), span, vector.phase);
}

Operand check_member_access(Context& context, const Expression& access, Operand& whole) {
  if (const std::optional index = whole.type->member_named(access.text)) {
    return fixed_part(context, whole, *index, access.span);
  }
  const Swizzle swizzle = check_swizzle(context, access, *whole.type);
  return swizzle.count == 1 ? fixed_part(context, whole, swizzle.lanes[0], access.span)
                            : swizzled(context, whole, swizzle, access.span);
}

Operand check_element_access(Context& context, const Expression& access, Operand& whole) {
  if (!whole.type->is(Type::Kind::vector) && !whole.type->is(Type::Kind::matrix) &&
      !whole.type->is(Type::Kind::array)) {
    context.fail(access.span, "{} cannot be indexed", whole.type->name);
  }
  const Operand index = check_index(context, access.operands[1], *whole.type);
  if (index.phase != Phase::constant) make_concrete(context, whole);

  const Phase phase = std::max(whole.phase, index.phase);
  if (phase == Phase::runtime) {
    ir::Value base = value_of(context, whole);
    ir::Value position = value_of(context, index);
    return part_like(whole, context.at(access.span).element(base, position), access.span);
  }
  if (!whole.known || !index.known) return {whole.type->element, access.span, phase};
  return early_operand(whole.known->part(static_cast<u32>(*known_integer(index))), access.span,
                       phase);
}

}  // namespace

Operand check_access(Context& context, const Expression& access, Operand whole) {
  // A constant or a call's result is copied, even where only a part of it is wanted.
  if (whole.phase != Phase::runtime || access.operands[0].is(Expression::Kind::call)) {
    count_operations(context, copy_operations(whole.type));
  }
  whole = through_pointer(std::move(whole));
  return access.is(Expression::Kind::member) ? check_member_access(context, access, whole)
                                             : check_element_access(context, access, whole);
}

Operand through_pointer(Operand whole) {
  return whole.type->is_pointer() ? reference_to(whole.value, whole.span) : std::move(whole);
}

Swizzle check_swizzle(const Context& context, const Expression& access, const Type& vector) {
  const std::string_view name = access.text;
  for (const std::string_view letters : {"xyzw", "rgba"}) {
    if (!vector.is(Type::Kind::vector) || name.size() > letters.size() ||
        name.find_first_not_of(letters.substr(0, vector.count)) != std::string_view::npos) {
      continue;
    }
    Swizzle swizzle;
    for (const char letter : name) {
      swizzle.lanes[swizzle.count++] = static_cast<std::uint8_t>(letters.find(letter));
    }
    return swizzle;
  }
  context.fail(access.span, "{} has no member '{}'", vector.name, name);
}

Operand check_index(Context& context, const Expression& index, const Type& whole) {
  Operand given = check_value(context, index);
  if (!given.type->is_integer_scalar()) {
    context.fail(given.span, "an index must be an integer, not {}", given.type->name);
  }
  const i64 known = known_integer(given).value_or(0);
  if (known < 0 || std::cmp_greater_equal(known, whole.count != 0 ? whole.count : u32_max + 1)) {
    const Phase phase = whole.override_sized && known > 0 ? Phase::override : given.phase;
    const bool waits = known < 0 && phase == Phase::override && context.evaluation.may_wait;
    context.evaluation_fault(phase, given.span,
                             fmt::format("index {} is out of range for {}", known, whole.name),
                             waits ? std::optional(Cause::undefined_constant) : std::nullopt);
    if (waits) return runtime_operand(opaque_value_of(context, given), given.span);
    given.known = nullptr;
  }
  make_concrete(context, given);
  return given;
}

}  // namespace quire::wgsl::check
