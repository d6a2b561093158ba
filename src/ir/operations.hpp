// Everything that an instruction can do.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace quire::ir {

enum class Op : std::uint8_t {
  // Values that are in no block.
  constant,
  global,
  parameter,

  // Memory. A `var` gives a pointer, and is set anew each time it is reached, to its operand or
  // else to zero. `store` takes a pointer and a value.
  var,
  load,
  store,
  // A pointer into storage, from a u64. Only SPIR-V has it.
  pointer_at,

  // Parts of a value, or pointers to the parts of what a pointer points to. `element` takes an
  // integer index into a vector, a matrix or an array. `swizzle` makes a vector from a vector.
  member,
  element,
  swizzle,

  // `construct` takes a struct's members, an array's elements, a matrix's columns, or for a vector
  // either one scalar for all or scalars and vectors in order. `convert` keeps the shape.
  construct,
  convert,

  // A constant that the author has made a run-time value. WGSL refuses `1u / 0u`, but not `1u / z`
  // after `let z = 0u`.
  let,

  // Control. `if_` has two blocks; `switch_` one for each clause, with the default last; `loop` its
  // body and then its continuing block, which may use the body's values.
  call,
  if_,
  switch_,
  loop,
  discard,

  // quire's own, until `take_notes`. The name of a `print` is its format.
  print,
  assert_,

  // Jumps, each of which ends its block. `break_` leaves the innermost loop or switch, and
  // `break_if` ends a continuing block.
  break_,
  break_if,
  continue_,
  return_,

  // Operators, with WGSL's overloads. `&&` and `||` are an `if_`, or else `bit_and` and `bit_or`.
  negate,
  logical_not,
  complement,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,

  // Builtin functions that only compute.
  abs,
  acos,
  acosh,
  all,
  any,
  asin,
  asinh,
  atan,
  atan2,
  atanh,
  bitcast,
  ceil,
  clamp,
  cos,
  cosh,
  count_leading_zeros,
  count_one_bits,
  count_trailing_zeros,
  cross,
  degrees,
  determinant,
  distance,
  dot,
  dot4_i8_packed,
  dot4_u8_packed,
  exp,
  exp2,
  extract_bits,
  face_forward,
  first_leading_bit,
  first_trailing_bit,
  floor,
  fma,
  fract,
  frexp,
  insert_bits,
  inverse_sqrt,
  ldexp,
  length,
  log,
  log2,
  max,
  min,
  mix,
  modf,
  normalize,
  pack2x16float,
  pack2x16snorm,
  pack2x16unorm,
  pack4x8snorm,
  pack4x8unorm,
  pack4xi8,
  pack4xi8_clamp,
  pack4xu8,
  pack4xu8_clamp,
  pow,
  quantize_to_f16,
  radians,
  reflect,
  refract,
  reverse_bits,
  round,
  saturate,
  select,
  sign,
  sin,
  sinh,
  smoothstep,
  sqrt,
  step,
  tan,
  tanh,
  transpose,
  trunc,
  unpack2x16float,
  unpack2x16snorm,
  unpack2x16unorm,
  unpack4x8snorm,
  unpack4x8unorm,
  unpack4xi8,
  unpack4xu8,

  // Builtin functions on memory.
  array_length,
  atomic_load,
  atomic_store,
  atomic_add,
  atomic_sub,
  atomic_max,
  atomic_min,
  atomic_and,
  atomic_or,
  atomic_xor,
  atomic_exchange,
  atomic_compare_exchange_weak,

  // Builtin functions that invocations call together.
  storage_barrier,
  texture_barrier,
  workgroup_barrier,
  workgroup_uniform_load,
  subgroup_add,
  subgroup_all,
  subgroup_and,
  subgroup_any,
  subgroup_ballot,
  subgroup_barrier,
  subgroup_broadcast,
  subgroup_broadcast_first,
  subgroup_elect,
  subgroup_exclusive_add,
  subgroup_exclusive_mul,
  subgroup_inclusive_add,
  subgroup_inclusive_mul,
  subgroup_max,
  subgroup_min,
  subgroup_mul,
  subgroup_or,
  subgroup_shuffle,
  subgroup_shuffle_down,
  subgroup_shuffle_up,
  subgroup_shuffle_xor,
  subgroup_xor,
  quad_broadcast,
  quad_swap_diagonal,
  quad_swap_x,
  quad_swap_y,
  dpdx,
  dpdx_coarse,
  dpdx_fine,
  dpdy,
  dpdy_coarse,
  dpdy_fine,
  fwidth,
  fwidth_coarse,
  fwidth_fine,

  // Builtin functions on textures.
  texture_dimensions,
  texture_num_layers,
  texture_num_levels,
  texture_num_samples,
  texture_gather,
  texture_gather_compare,
  texture_load,
  texture_sample_base_clamp_to_edge,
  texture_sample_compare_level,
  texture_sample_grad,
  texture_sample_level,
  texture_sample,
  texture_sample_bias,
  texture_sample_compare,
  texture_store,
};

/// In the format of a `print`. No source has this character.
inline constexpr char place_of_value = '\0';

inline constexpr std::size_t op_count = static_cast<std::size_t>(Op::texture_store) + 1;

constexpr bool is_jump(Op op) { return op >= Op::break_ && op <= Op::return_; }
constexpr bool is_operator(Op op) { return op >= Op::negate && op <= Op::greater_equal; }
constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }
constexpr bool is_builtin(Op op) { return op >= Op::abs; }
constexpr bool is_atomic(Op op) {
  return op >= Op::atomic_load && op <= Op::atomic_compare_exchange_weak;
}
/// Whether it may stand in a constant expression.
constexpr bool is_evaluable(Op op) { return op >= Op::negate && op < Op::array_length; }

/// What an operation does besides give a result. Calls and control have the effects of what is in
/// them.
enum class Effect : std::uint8_t {
  none,
  reads,
  writes,
  /// All of a workgroup takes part.
  barrier,
  subgroup,
  /// Only a fragment shader may.
  derivative,
};

/// As WGSL spells it, if it does.
std::string_view name_of(Op op);
Effect effect_of(Op op);
/// In the notation of signature.hpp. Empty for what is neither an operator nor a builtin function.
std::string_view signature_text_of(Op op);
std::optional<Op> builtin_named(std::string_view name);

}  // namespace quire::ir
