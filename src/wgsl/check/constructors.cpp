#include "wgsl/check/constructors.hpp"

#include <algorithm>

#include "wgsl/check/cost.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/predeclared.hpp"
#include "wgsl/check/tolerated.hpp"
#include "wgsl/check/types.hpp"

namespace quire::wgsl::check {

namespace {

/// From parts that have the types that `Op::construct` takes.
Operand assemble(Context& context, const Type* type, std::span<const Operand> parts, Span span) {
  const Phase phase = latest_phase(parts);
  if (phase == Phase::runtime) {
    ir::Values values;
    values.reserve(parts.size());
    for (const Operand& part : parts) values.push_back(value_of(context, part));
    return runtime_operand(context.at(span).construct(type, std::move(values)), span);
  }
  if (!are_known(parts)) return {type, span, phase};
  ir::Constant whole{type, {}};
  for (const Operand& part : parts) {
    whole.scalars.insert(whole.scalars.end(), part.known->scalars.begin(),
                         part.known->scalars.end());
  }
  if (whole.scalars.size() < type->scalar_count)
    whole = ir::Constant::splat(type, whole.scalars[0]);
  return early_operand(std::move(whole), span, phase);
}

class Construction {
 public:
  Construction(Context& context, const Expression& call, std::span<Operand> arguments)
      : context_(context), types_(context.types()), call_(call), arguments_(arguments) {}

  Operand run() {
    const Type* type = type_to_make();
    if (!type->is_constructible) {
      context_.fail(call_.span, "there are no values of {} to make", type->name);
    }
    limit_value(context_, type, call_.span);
    if (arguments_.empty()) return early_operand(ir::Constant::splat(type), call_.span);

    const Type* first = arguments_[0].type;
    if (arguments_.size() == 1 && type->is_numeric() && first->is_numeric() &&
        first->kind == type->kind && types_.with_scalar(first, type->scalar) == type) {
      return conversion(type);
    }
    if (type->is(Type::Kind::vector)) return vector(type);
    if (type->is(Type::Kind::matrix) && first->is(Type::Kind::scalar))
      return matrix_of_scalars(type);
    if (type->is(Type::Kind::scalar) || arguments_.size() != type->part_count()) refuse();
    for (u32 i = 0; i < arguments_.size(); ++i) require_converts(arguments_[i], type->part(i));
    for (u32 i = 0; i < arguments_.size(); ++i) convert_to(context_, arguments_[i], type->part(i));
    return assemble(context_, type, arguments_, call_.span);
  }

 private:
  [[noreturn]] void refuse() const {
    context_.fail(call_.span, "'{:.100}' does not take {}",
                  context_.module.source().text(call_.operands[0].span),
                  describe_types(arguments_));
  }

  void require_converts(const Operand& argument, const Type* type) const {
    if (!types_.converts(argument.type, type)) refuse();
  }

  const Type* type_to_make() {
    const Expression& called = call_.operands[0];
    const std::optional name = called.declaration == nullptr && called.operands.empty()
                                   ? predeclared_type(called.text)
                                   : std::nullopt;
    if (!name || name->scalar || name->kind > Type::Kind::array) {
      const Type* type = check_any_type(context_, called);
      return type->override_sized ? fixed_size_of(context_, type, called.span) : type;
    }

    // The arguments decide what it is made of.
    if (name->kind == Type::Kind::vector) {
      return types_.vector(common_scalar(Scalar::abstract_int), name->count);
    }
    if (arguments_.empty()) refuse();
    if (name->kind == Type::Kind::matrix) {
      const Scalar scalar = common_scalar(Scalar::abstract_float);
      if (!is_float(scalar)) refuse();
      return types_.matrix(scalar, name->count, name->rows);
    }
    const Type* element = arguments_[0].type;
    for (const Operand& argument : arguments_) {
      if (types_.converts(element, argument.type)) element = argument.type;
    }
    if (!element->is_constructible) refuse();
    const Type* array = types_.array(element, static_cast<u32>(arguments_.size()));
    return within_limits(context_, array, call_.span);
  }

  /// If the arguments have none, then one that some of them will fail to convert to.
  [[nodiscard]] Scalar common_scalar(Scalar scalar) const {
    for (const Operand& argument : arguments_) {
      scalar = ir::common_scalar(scalar, argument.type->scalar).value_or(argument.type->scalar);
    }
    return scalar;
  }

  Operand conversion(const Type* type) {
    if (arguments_[0].type != type)
      return compute(context_, Op::convert, type, arguments_, call_.span);
    arguments_[0].span = call_.span;
    return arguments_[0];
  }

  Operand vector(const Type* type) {
    Operand& first = arguments_[0];
    if (arguments_.size() == 1 && first.type->is(Type::Kind::scalar) &&
        !types_.converts(first.type, type->element)) {
      context_.diagnostics.tolerate(Cause::conversion, first.span,
                                    "{} does not take ({}); convert it to {} first", type->name,
                                    first.type->name, type->element->name);
      first = compute(context_, Op::convert, type->element, arguments_, first.span);
    }
    u64 components = 0;
    for (const Operand& argument : arguments_) {
      if (!argument.type->is_plain()) refuse();
      require_converts(argument, types_.with_scalar(argument.type, type->scalar));
      components += argument.type->count;
    }
    if (components != type->count && components != 1) refuse();
    for (Operand& argument : arguments_) {
      convert_to(context_, argument, types_.with_scalar(argument.type, type->scalar));
    }
    return assemble(context_, type, arguments_, call_.span);
  }

  Operand matrix_of_scalars(const Type* type) {
    const Type* column = type->element;
    if (arguments_.size() != type->scalar_count) refuse();
    for (const Operand& argument : arguments_) require_converts(argument, column->element);
    for (Operand& argument : arguments_) convert_to(context_, argument, column->element);
    Operands columns;
    for (std::size_t first = 0; first < arguments_.size(); first += column->count) {
      columns.push_back(
          assemble(context_, column, arguments_.subspan(first, column->count), call_.span));
    }
    return assemble(context_, type, columns, call_.span);
  }

  Context& context_;
  ir::Types& types_;
  const Expression& call_;
  std::span<Operand> arguments_;
};

}  // namespace

Operand check_constructor(Context& context, const Expression& call, std::span<Operand> arguments) {
  return Construction(context, call, arguments).run();
}

}  // namespace quire::wgsl::check
