// An instruction of SPIR-V takes operands of one shape. It has no sum or conversion of matrices,
// and no conversion to or from bool.

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

Value convert_plain(Builder& b, const Type* to, Value value) {
  const Scalar from = value->type->scalar;
  if (from == to->scalar) return value;
  if (to->scalar == Scalar::boolean) return b.apply(Op::not_equal, {value, b.zero(value->type)});
  if (from == Scalar::boolean) {
    return b.apply(Op::select,
                   {b.zero(to), is_float(to->scalar) ? b.real(to, 1) : b.integer(to, 1), value});
  }
  // What is widened with zeros must come out unsigned.
  if (is_unsigned(from) && is_signed(to->scalar)) {
    const Scalar between = to->scalar == Scalar::i64 ? Scalar::u64 : Scalar::u32;
    value = b.convert(b.types().with_scalar(to, between), value);
  }
  return b.convert(to, value);
}

Value by_columns(Builder& b, const Instruction& operation) {
  const Type* column = operation.type->element;
  Values columns;
  for (u32 i = 0; i < operation.type->count; ++i) {
    Values sides;
    for (Value side : operation.operands)
      sides.push_back(side->type->is_plain() ? b.splat(side, column->count) : b.part(side, i));
    columns.push_back(operation.is(Op::convert) ? b.convert(column, sides[0])
                                                : b.apply(operation.op, std::move(sides)));
  }
  return b.construct(operation.type, std::move(columns));
}

Value match_shapes(Builder& b, Instruction& operation) {
  const Op op = operation.op;
  const Type* type = operation.type;
  Values& operands = operation.operands;
  if (op == Op::convert || op == Op::bitcast || op == Op::all || op == Op::any) {
    if (operands[0]->type == type) return operands[0];
    if (op != Op::convert) return &operation;
    return type->is_plain() ? convert_plain(b, type, operands[0]) : by_columns(b, operation);
  }
  if (!is_operator(op) && op != Op::mix && op != Op::select) return &operation;
  if (type->is(Type::Kind::matrix)) {
    const bool scales = operands[0]->type->is_plain() || operands[1]->type->is_plain();
    return op != Op::multiply || scales ? by_columns(b, operation) : &operation;
  }
  for (Value& operand : operands) {
    if (operand->type->count != type->count) operand = b.splat(operand, type->count);
  }
  return &operation;
}

Value list_components(Builder& /*builder*/, Instruction& vector) {
  if (!vector.is(Op::construct) || !vector.type->is(Type::Kind::vector)) return &vector;
  Values& parts = vector.operands;
  if (parts[0]->type == vector.type) return parts[0];
  if (parts.size() == 1) parts = Values(vector.type->count, parts[0]);
  return &vector;
}

}  // namespace

void match_operand_shapes(Module& module) {
  ir::rewrite(module, match_shapes);
  // Apart, so that it takes in the splats that were just made.
  ir::rewrite(module, list_components);
}

}  // namespace quire::passes
