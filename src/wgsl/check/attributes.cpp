#include "wgsl/check/attributes.hpp"

#include <algorithm>

#include "wgsl/check/expressions.hpp"
#include "wgsl/check/operands.hpp"

namespace quire::wgsl::check {

namespace {

Operand integer_argument(Context& context, const Attribute& attribute, const Expression& argument,
                         Phase latest) {
  Operand given = early_value(context, argument, latest);
  if (!given.type->is_integer_scalar()) {
    context.fail(given.span, "@{} needs an integer, not {}", attribute.name, given.type->name);
  }
  return given;
}

}  // namespace

void check_placement(Context& context, const syntax::Attributes& attributes,
                     std::initializer_list<Attribute::Kind> allowed, std::string_view owner) {
  Diagnostics& diagnostics = context.diagnostics;
  u32 seen = 0;
  for (const Attribute& attribute : attributes) {
    const u32 bit = 1U << static_cast<u32>(attribute.kind);
    if (attribute.kind == Attribute::Kind::unknown) {
      diagnostics.fail_if_used(attribute.span, "there is no attribute @{}", attribute.name);
    } else if (std::ranges::find(allowed, attribute.kind) == allowed.end()) {
      diagnostics.tolerate(Cause::attribute, attribute.span, "@{} cannot be put on {}",
                           attribute.name, owner);
    } else if ((seen & bit) != 0 && attribute.kind != Attribute::Kind::diagnostic) {
      diagnostics.tolerate(Cause::attribute, attribute.span, "@{} is repeated", attribute.name);
    }
    seen |= bit;
  }
}

std::optional<u32> integer_attribute(Context& context, const syntax::Attributes& attributes,
                                     Attribute::Kind kind) {
  const Attribute* attribute = find(attributes, kind);
  if (attribute == nullptr) return std::nullopt;
  const Operand given =
      integer_argument(context, *attribute, attribute->arguments[0], Phase::constant);
  const i64 value = known_integer(given).value_or(-1);
  if (value < 0 || value > INT32_MAX) {
    context.fail(given.span, "@{} needs a constant integer from 0 to {}", attribute->name,
                 INT32_MAX);
  }
  return static_cast<u32>(value);
}

std::array<u32, 3> check_workgroup_size(Context& context, const Attribute& attribute) {
  std::array<u32, 3> size{1, 1, 1};
  std::optional common = Scalar::abstract_int;
  for (std::size_t axis = 0; axis < attribute.arguments.size(); ++axis) {
    const Operand given =
        integer_argument(context, attribute, attribute.arguments[axis], Phase::override);
    const std::optional known = known_integer(given);
    if (known && *known < 1) {
      context.evaluation_fault(
          given.phase, given.span,
          fmt::format("a workgroup's size must be at least 1 on each axis, not {}", *known));
    }
    size[axis] = static_cast<u32>(std::clamp<i64>(known.value_or(0), 0, u32_max));
    if (common) common = ir::common_scalar(*common, given.type->scalar);
  }
  if (!common || *common > Scalar::u32) {
    context.diagnostics.tolerate(Cause::attribute, attribute.span,
                                 "the values of @workgroup_size must be all i32 or all u32");
  }
  return size;
}

}  // namespace quire::wgsl::check
