#include "write/spirv/opcodes.hpp"

#include <algorithm>

namespace quire::write::spir {

using ir::Op;
using ir::Scalar;
using ir::Type;

namespace {

namespace table {

using enum spv::Op;

struct Row {
  Op op;
  /// By what the first operand is made of. One that is left out is the same as the one before.
  Opcode floats;
  Opcode signed_integers = floats;
  Opcode unsigned_integers = signed_integers;
  Opcode bools = unsigned_integers;
};

constexpr Opcode none;

// The forms of min and max are those that prefer a number to NaN.
constexpr std::array rows{
    Row{Op::negate, OpFNegate, OpSNegate},
    Row{Op::logical_not, OpLogicalNot},
    Row{Op::complement, OpNot},
    Row{Op::add, OpFAdd, OpIAdd},
    Row{Op::subtract, OpFSub, OpISub},
    Row{Op::multiply, OpFMul, OpIMul},
    Row{Op::divide, OpFDiv, OpSDiv, OpUDiv},
    Row{Op::remainder, OpFRem, none, OpUMod},
    Row{Op::bit_and, none, OpBitwiseAnd, OpBitwiseAnd, OpLogicalAnd},
    Row{Op::bit_or, none, OpBitwiseOr, OpBitwiseOr, OpLogicalOr},
    Row{Op::bit_xor, OpBitwiseXor},
    Row{Op::shift_left, OpShiftLeftLogical},
    Row{Op::shift_right, none, OpShiftRightArithmetic, OpShiftRightLogical},
    Row{Op::equal, OpFOrdEqual, OpIEqual, OpIEqual, OpLogicalEqual},
    Row{Op::not_equal, OpFUnordNotEqual, OpINotEqual, OpINotEqual, OpLogicalNotEqual},
    Row{Op::less, OpFOrdLessThan, OpSLessThan, OpULessThan},
    Row{Op::less_equal, OpFOrdLessThanEqual, OpSLessThanEqual, OpULessThanEqual},
    Row{Op::greater, OpFOrdGreaterThan, OpSGreaterThan, OpUGreaterThan},
    Row{Op::greater_equal, OpFOrdGreaterThanEqual, OpSGreaterThanEqual, OpUGreaterThanEqual},
    Row{Op::abs, GLSLstd450FAbs, GLSLstd450SAbs, none},
    Row{Op::acos, GLSLstd450Acos},
    Row{Op::acosh, GLSLstd450Acosh},
    Row{Op::all, OpAll},
    Row{Op::any, OpAny},
    Row{Op::asin, GLSLstd450Asin},
    Row{Op::asinh, GLSLstd450Asinh},
    Row{Op::atan, GLSLstd450Atan},
    Row{Op::atan2, GLSLstd450Atan2},
    Row{Op::atanh, GLSLstd450Atanh},
    Row{Op::bitcast, OpBitcast},
    Row{Op::ceil, GLSLstd450Ceil},
    Row{Op::cos, GLSLstd450Cos},
    Row{Op::cosh, GLSLstd450Cosh},
    Row{Op::count_one_bits, OpBitCount},
    Row{Op::cross, GLSLstd450Cross},
    Row{Op::degrees, GLSLstd450Degrees},
    Row{Op::determinant, GLSLstd450Determinant},
    Row{Op::distance, GLSLstd450Distance},
    Row{Op::dot, OpDot, none},
    Row{Op::exp, GLSLstd450Exp},
    Row{Op::exp2, GLSLstd450Exp2},
    Row{Op::extract_bits, none, OpBitFieldSExtract, OpBitFieldUExtract},
    Row{Op::face_forward, GLSLstd450FaceForward},
    Row{Op::first_leading_bit, none, GLSLstd450FindSMsb, GLSLstd450FindUMsb},
    Row{Op::first_trailing_bit, GLSLstd450FindILsb},
    Row{Op::floor, GLSLstd450Floor},
    Row{Op::fma, GLSLstd450Fma},
    Row{Op::fract, GLSLstd450Fract},
    Row{Op::frexp, GLSLstd450FrexpStruct},
    Row{Op::insert_bits, OpBitFieldInsert},
    Row{Op::inverse_sqrt, GLSLstd450InverseSqrt},
    Row{Op::ldexp, GLSLstd450Ldexp},
    Row{Op::length, GLSLstd450Length},
    Row{Op::log, GLSLstd450Log},
    Row{Op::log2, GLSLstd450Log2},
    Row{Op::max, GLSLstd450NMax, GLSLstd450SMax, GLSLstd450UMax},
    Row{Op::min, GLSLstd450NMin, GLSLstd450SMin, GLSLstd450UMin},
    Row{Op::mix, GLSLstd450FMix},
    Row{Op::modf, GLSLstd450ModfStruct},
    Row{Op::normalize, GLSLstd450Normalize},
    Row{Op::pack2x16float, GLSLstd450PackHalf2x16},
    Row{Op::pack2x16snorm, GLSLstd450PackSnorm2x16},
    Row{Op::pack2x16unorm, GLSLstd450PackUnorm2x16},
    Row{Op::pack4x8snorm, GLSLstd450PackSnorm4x8},
    Row{Op::pack4x8unorm, GLSLstd450PackUnorm4x8},
    Row{Op::pow, GLSLstd450Pow},
    Row{Op::quantize_to_f16, OpQuantizeToF16},
    Row{Op::radians, GLSLstd450Radians},
    Row{Op::reflect, GLSLstd450Reflect},
    Row{Op::refract, GLSLstd450Refract},
    Row{Op::reverse_bits, OpBitReverse},
    Row{Op::round, GLSLstd450RoundEven},
    Row{Op::sign, GLSLstd450FSign, GLSLstd450SSign},
    Row{Op::sin, GLSLstd450Sin},
    Row{Op::sinh, GLSLstd450Sinh},
    Row{Op::sqrt, GLSLstd450Sqrt},
    Row{Op::step, GLSLstd450Step},
    Row{Op::tan, GLSLstd450Tan},
    Row{Op::tanh, GLSLstd450Tanh},
    Row{Op::transpose, OpTranspose},
    Row{Op::trunc, GLSLstd450Trunc},
    Row{Op::unpack2x16float, GLSLstd450UnpackHalf2x16},
    Row{Op::unpack2x16snorm, GLSLstd450UnpackSnorm2x16},
    Row{Op::unpack2x16unorm, GLSLstd450UnpackUnorm2x16},
    Row{Op::unpack4x8snorm, GLSLstd450UnpackSnorm4x8},
    Row{Op::unpack4x8unorm, GLSLstd450UnpackUnorm4x8},
    Row{Op::atomic_load, OpAtomicLoad},
    Row{Op::atomic_store, OpAtomicStore},
    Row{Op::atomic_add, OpAtomicFAddEXT, OpAtomicIAdd},
    Row{Op::atomic_sub, none, OpAtomicISub},
    Row{Op::atomic_max, OpAtomicFMaxEXT, OpAtomicSMax, OpAtomicUMax},
    Row{Op::atomic_min, OpAtomicFMinEXT, OpAtomicSMin, OpAtomicUMin},
    Row{Op::atomic_and, OpAtomicAnd},
    Row{Op::atomic_or, OpAtomicOr},
    Row{Op::atomic_xor, OpAtomicXor},
    Row{Op::atomic_exchange, OpAtomicExchange},
    Row{Op::subgroup_add, OpGroupNonUniformFAdd, OpGroupNonUniformIAdd},
    Row{Op::subgroup_all, OpGroupNonUniformAll},
    Row{Op::subgroup_and, OpGroupNonUniformBitwiseAnd},
    Row{Op::subgroup_any, OpGroupNonUniformAny},
    Row{Op::subgroup_ballot, OpGroupNonUniformBallot},
    Row{Op::subgroup_broadcast, OpGroupNonUniformBroadcast},
    Row{Op::subgroup_broadcast_first, OpGroupNonUniformBroadcastFirst},
    Row{Op::subgroup_elect, OpGroupNonUniformElect},
    Row{Op::subgroup_exclusive_add, OpGroupNonUniformFAdd, OpGroupNonUniformIAdd},
    Row{Op::subgroup_exclusive_mul, OpGroupNonUniformFMul, OpGroupNonUniformIMul},
    Row{Op::subgroup_inclusive_add, OpGroupNonUniformFAdd, OpGroupNonUniformIAdd},
    Row{Op::subgroup_inclusive_mul, OpGroupNonUniformFMul, OpGroupNonUniformIMul},
    Row{Op::subgroup_max, OpGroupNonUniformFMax, OpGroupNonUniformSMax, OpGroupNonUniformUMax},
    Row{Op::subgroup_min, OpGroupNonUniformFMin, OpGroupNonUniformSMin, OpGroupNonUniformUMin},
    Row{Op::subgroup_mul, OpGroupNonUniformFMul, OpGroupNonUniformIMul},
    Row{Op::subgroup_or, OpGroupNonUniformBitwiseOr},
    Row{Op::subgroup_shuffle, OpGroupNonUniformShuffle},
    Row{Op::subgroup_shuffle_down, OpGroupNonUniformShuffleDown},
    Row{Op::subgroup_shuffle_up, OpGroupNonUniformShuffleUp},
    Row{Op::subgroup_shuffle_xor, OpGroupNonUniformShuffleXor},
    Row{Op::subgroup_xor, OpGroupNonUniformBitwiseXor},
    Row{Op::quad_broadcast, OpGroupNonUniformQuadBroadcast},
    Row{Op::quad_swap_diagonal, OpGroupNonUniformQuadSwap},
    Row{Op::quad_swap_x, OpGroupNonUniformQuadSwap},
    Row{Op::quad_swap_y, OpGroupNonUniformQuadSwap},
};
static_assert(std::ranges::is_sorted(rows, {}, &Row::op));

using Needs = spv::Capability;
using Sweep = spv::GroupOperation;

constexpr std::array collectives{
    Collective{Op::subgroup_add, Needs::GroupNonUniformArithmetic, Sweep::Reduce},
    Collective{Op::subgroup_all, Needs::GroupNonUniformVote},
    Collective{Op::subgroup_and, Needs::GroupNonUniformArithmetic, Sweep::Reduce},
    Collective{Op::subgroup_any, Needs::GroupNonUniformVote},
    Collective{Op::subgroup_ballot, Needs::GroupNonUniformBallot},
    Collective{Op::subgroup_broadcast, Needs::GroupNonUniformBallot},
    Collective{Op::subgroup_broadcast_first, Needs::GroupNonUniformBallot},
    Collective{Op::subgroup_elect, Needs::GroupNonUniform},
    Collective{Op::subgroup_exclusive_add, Needs::GroupNonUniformArithmetic, Sweep::ExclusiveScan},
    Collective{Op::subgroup_exclusive_mul, Needs::GroupNonUniformArithmetic, Sweep::ExclusiveScan},
    Collective{Op::subgroup_inclusive_add, Needs::GroupNonUniformArithmetic, Sweep::InclusiveScan},
    Collective{Op::subgroup_inclusive_mul, Needs::GroupNonUniformArithmetic, Sweep::InclusiveScan},
    Collective{Op::subgroup_max, Needs::GroupNonUniformArithmetic, Sweep::Reduce},
    Collective{Op::subgroup_min, Needs::GroupNonUniformArithmetic, Sweep::Reduce},
    Collective{Op::subgroup_mul, Needs::GroupNonUniformArithmetic, Sweep::Reduce},
    Collective{Op::subgroup_or, Needs::GroupNonUniformArithmetic, Sweep::Reduce},
    Collective{Op::subgroup_shuffle, Needs::GroupNonUniformShuffle},
    Collective{Op::subgroup_shuffle_down, Needs::GroupNonUniformShuffleRelative},
    Collective{Op::subgroup_shuffle_up, Needs::GroupNonUniformShuffleRelative},
    Collective{Op::subgroup_shuffle_xor, Needs::GroupNonUniformShuffle},
    Collective{Op::subgroup_xor, Needs::GroupNonUniformArithmetic, Sweep::Reduce},
    Collective{Op::quad_broadcast, Needs::GroupNonUniformQuad},
    Collective{Op::quad_swap_diagonal, Needs::GroupNonUniformQuad, {}, 2},
    Collective{Op::quad_swap_x, Needs::GroupNonUniformQuad, {}, 0},
    Collective{Op::quad_swap_y, Needs::GroupNonUniformQuad, {}, 1},
};
static_assert(std::ranges::is_sorted(collectives, {}, &Collective::op));

}  // namespace table

[[noreturn]] void refuse(Op op) {
  fail(Error::Kind::internal, "SPIR-V has no such form of '{}'", name_of(op));
}

template <class Row, std::size_t count>
const Row& row_of(const std::array<Row, count>& rows, Op op) {
  const auto found = std::ranges::lower_bound(rows, op, {}, &Row::op);
  if (found == rows.end() || found->op != op) refuse(op);
  return *found;
}

spv::Op conversion(const Type& from, const Type& to) {
  using enum spv::Op;
  if (is_float(from.scalar) && is_float(to.scalar)) return OpFConvert;
  if (is_float(from.scalar)) return is_signed(to.scalar) ? OpConvertFToS : OpConvertFToU;
  if (is_float(to.scalar)) return is_signed(from.scalar) ? OpConvertSToF : OpConvertUToF;
  if (from.bytes == to.bytes) return OpBitcast;
  return is_signed(from.scalar) ? OpSConvert : OpUConvert;
}

std::optional<spv::Op> matrix_product(const Type& left, const Type& right) {
  using enum spv::Op;
  if (left.is_plain()) return right.is_plain() ? std::nullopt : std::optional(OpVectorTimesMatrix);
  return right.is_plain() ? OpMatrixTimesVector : OpMatrixTimesMatrix;
}

}  // namespace

Opcode opcode_of(const ir::Instruction& instruction) {
  const ir::Values& operands = instruction.operands;
  const Type& first = operands.empty() ? *instruction.type : *operands[0]->type;
  if (instruction.is(Op::convert)) return conversion(first, *instruction.type);
  if (instruction.is(Op::multiply)) {
    if (const std::optional product = matrix_product(first, *operands[1]->type)) return *product;
  }
  const table::Row& row = row_of(table::rows, instruction.op);
  const Scalar scalar = first.is_pointer() ? first.element->scalar : first.scalar;
  const Opcode& opcode = is_float(scalar)      ? row.floats
                         : is_signed(scalar)   ? row.signed_integers
                         : is_unsigned(scalar) ? row.unsigned_integers
                                               : row.bools;
  if (opcode == table::none) refuse(instruction.op);
  return opcode;
}

const Collective& collective_of(Op op) { return row_of(table::collectives, op); }

}  // namespace quire::write::spir
