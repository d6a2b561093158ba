#include "ir/operations.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace quire::ir {

namespace {

// Signatures that are shared, or too long for a row. signature.hpp explains the notation.
namespace takes {

constexpr auto one_number = R"(
  (T) -> T where T: numeric
  (vecN<T>) -> vecN<T> where T: numeric )";

constexpr auto one_signed = R"(
  (T) -> T where T: signed
  (vecN<T>) -> vecN<T> where T: signed )";

constexpr auto one_bool = R"(
  (bool) -> bool
  (vecN<bool>) -> vecN<bool> )";

constexpr auto one_integer = R"(
  (T) -> T where T: integral
  (vecN<T>) -> vecN<T> where T: integral )";

constexpr auto one_concrete_integer = R"(
  (T) -> T where T: concrete integral
  (vecN<T>) -> vecN<T> where T: concrete integral )";

constexpr auto one_float = R"(
  (T) -> T where T: floating
  (vecN<T>) -> vecN<T> where T: floating )";

constexpr auto one_f32 = R"(
  (f32) -> f32
  (vecN<f32>) -> vecN<f32> )";

constexpr auto two_numbers = R"(
  (T, T) -> T where T: numeric
  (vecN<T>, vecN<T>) -> vecN<T> where T: numeric )";

constexpr auto two_integers = R"(
  (T, T) -> T where T: integral
  (vecN<T>, vecN<T>) -> vecN<T> where T: integral )";

constexpr auto two_integers_or_bools = R"(
  (T, T) -> T where T: integral|bool
  (vecN<T>, vecN<T>) -> vecN<T> where T: integral|bool )";

constexpr auto two_floats = R"(
  (T, T) -> T where T: floating
  (vecN<T>, vecN<T>) -> vecN<T> where T: floating )";

constexpr auto three_numbers = R"(
  (T, T, T) -> T where T: numeric
  (vecN<T>, vecN<T>, vecN<T>) -> vecN<T> where T: numeric )";

constexpr auto three_floats = R"(
  (T, T, T) -> T where T: floating
  (vecN<T>, vecN<T>, vecN<T>) -> vecN<T> where T: floating )";

constexpr auto sum = R"(
  (T, T) -> T where T: numeric
  (vecN<T>, vecN<T>) -> vecN<T> where T: numeric
  (vecN<T>, T) -> vecN<T> where T: numeric
  (T, vecN<T>) -> vecN<T> where T: numeric
  (matCxR<T>, matCxR<T>) -> matCxR<T> where T: floating )";

constexpr auto product = R"(
  (T, T) -> T where T: numeric
  (vecN<T>, vecN<T>) -> vecN<T> where T: numeric
  (vecN<T>, T) -> vecN<T> where T: numeric
  (T, vecN<T>) -> vecN<T> where T: numeric
  (matCxR<T>, T) -> matCxR<T> where T: floating
  (T, matCxR<T>) -> matCxR<T> where T: floating
  (matCxR<T>, vecC<T>) -> vecR<T> where T: floating
  (vecR<T>, matCxR<T>) -> vecC<T> where T: floating
  (matKxR<T>, matCxK<T>) -> matCxR<T> where T: floating )";

constexpr auto quotient = R"(
  (T, T) -> T where T: numeric
  (vecN<T>, vecN<T>) -> vecN<T> where T: numeric
  (vecN<T>, T) -> vecN<T> where T: numeric
  (T, vecN<T>) -> vecN<T> where T: numeric )";

constexpr auto shift = R"(
  (T, u32) -> T where T: integral
  (vecN<T>, vecN<u32>) -> vecN<T> where T: integral )";

constexpr auto equality = R"(
  (T, T) -> bool
  (vecN<T>, vecN<T>) -> vecN<bool> )";

constexpr auto order = R"(
  (T, T) -> bool where T: numeric
  (vecN<T>, vecN<T>) -> vecN<bool> where T: numeric )";

constexpr auto all_or_any = R"(
  (bool) -> bool
  (vecN<bool>) -> bool )";

constexpr auto bitcast = R"(
  (T) -> any_of_equal_size where T: concrete numeric
  (vecN<T>) -> any_of_equal_size where T: concrete numeric )";

constexpr auto distance = R"(
  (T, T) -> T where T: floating
  (vecN<T>, vecN<T>) -> T where T: floating )";

constexpr auto extract_bits = R"(
  (T, offset: u32, count: u32) -> T where T: concrete integral
  (vecN<T>, offset: u32, count: u32) -> vecN<T> where T: concrete integral )";

constexpr auto frexp = R"(
  (T) -> frexp_result<T> where T: floating
  (vecN<T>) -> frexp_result<vecN<T>> where T: floating )";

constexpr auto insert_bits = R"(
  (T, bits: T, offset: u32, count: u32) -> T where T: concrete integral
  (vecN<T>, bits: vecN<T>, offset: u32, count: u32) -> vecN<T> where T: concrete integral )";

// Beyond the specification, its conformance suite has an abstract float take an i32.
constexpr auto ldexp = R"(
  (AbstractFloat, AbstractInt) -> AbstractFloat
  (vecN<AbstractFloat>, vecN<AbstractInt>) -> vecN<AbstractFloat>
  (T, i32) -> T where T: floating
  (vecN<T>, vecN<i32>) -> vecN<T> where T: floating )";

constexpr auto length = R"(
  (T) -> T where T: floating
  (vecN<T>) -> T where T: floating )";

constexpr auto mix = R"(
  (T, T, T) -> T where T: floating
  (vecN<T>, vecN<T>, vecN<T>) -> vecN<T> where T: floating
  (vecN<T>, vecN<T>, T) -> vecN<T> where T: floating )";

constexpr auto modf = R"(
  (T) -> modf_result<T> where T: floating
  (vecN<T>) -> modf_result<vecN<T>> where T: floating )";

constexpr auto select = R"(
  (T, T, bool) -> T
  (vecN<T>, vecN<T>, bool) -> vecN<T>
  (vecN<T>, vecN<T>, vecN<bool>) -> vecN<T> )";

constexpr auto atomic_load =
    "(ptr<storage|workgroup, atomic<T>, read_write>) -> T where T: integral|f32";

constexpr auto atomic_store =
    "(ptr<storage|workgroup, atomic<T>, read_write>, T) where T: integral|f32";

constexpr auto atomic_number = R"(
  (ptr<storage|workgroup, atomic<T>, read_write>, T) -> T where T: integral|f32 )";

constexpr auto atomic_bits =
    "(ptr<storage|workgroup, atomic<T>, read_write>, T) -> T where T: integral";

constexpr auto compare_exchange = R"(
  (ptr<storage|workgroup, atomic<T>, read_write>, expected: T, T)
      -> exchange_result<T> where T: integral )";

constexpr auto uniform_load = R"(
  (ptr<workgroup, V>) -> V
  (ptr<workgroup, atomic<T>>) -> T )";

constexpr auto number_and_lane = R"(
  (T, id: i32|u32) -> T where T: numeric
  (vecN<T>, id: i32|u32) -> vecN<T> where T: numeric )";

constexpr auto number_and_u32 = R"(
  (T, u32) -> T where T: numeric
  (vecN<T>, u32) -> vecN<T> where T: numeric )";

constexpr auto dimensions = R"(
  (texture_1d, level?: i32|u32) -> u32
  (texture_2d | texture_2d_array | texture_cube | texture_cube_array | texture_depth_2d |
      texture_depth_2d_array | texture_depth_cube | texture_depth_cube_array, level?: i32|u32)
      -> vec2<u32>
  (texture_3d, level?: i32|u32) -> vec3<u32>
  (texture_storage_1d) -> u32
  (texture_storage_2d | texture_storage_2d_array | texture_multisampled_2d |
      texture_depth_multisampled_2d | texture_external) -> vec2<u32>
  (texture_storage_3d) -> vec3<u32> )";

constexpr auto num_layers = R"(
  (texture_2d_array | texture_cube_array | texture_depth_2d_array | texture_depth_cube_array |
      texture_storage_2d_array) -> u32 )";

constexpr auto num_levels = R"(
  (texture_1d | texture_3d | texture_2d | texture_2d_array | texture_cube |
      texture_cube_array | texture_depth_2d | texture_depth_2d_array | texture_depth_cube |
      texture_depth_cube_array) -> u32 )";

constexpr auto num_samples = "(texture_multisampled_2d | texture_depth_multisampled_2d) -> u32";

constexpr auto gather = R"(
  (component: i32|u32, texture_2d<T>, sampler, vec2<f32>, offset?: vec2<i32>) -> vec4<T>
  (component: i32|u32, texture_2d_array<T>, sampler, vec2<f32>, layer: i32|u32,
      offset?: vec2<i32>) -> vec4<T>
  (component: i32|u32, texture_cube<T>, sampler, vec3<f32>) -> vec4<T>
  (component: i32|u32, texture_cube_array<T>, sampler, vec3<f32>, layer: i32|u32) -> vec4<T>
  (texture_depth_2d, sampler, vec2<f32>, offset?: vec2<i32>) -> vec4<f32>
  (texture_depth_2d_array, sampler, vec2<f32>, layer: i32|u32, offset?: vec2<i32>) -> vec4<f32>
  (texture_depth_cube, sampler, vec3<f32>) -> vec4<f32>
  (texture_depth_cube_array, sampler, vec3<f32>, layer: i32|u32) -> vec4<f32> )";

constexpr auto gather_compare = R"(
  (texture_depth_2d, sampler_comparison, vec2<f32>, depth: f32, offset?: vec2<i32>) -> vec4<f32>
  (texture_depth_2d_array, sampler_comparison, vec2<f32>, layer: i32|u32, depth: f32,
      offset?: vec2<i32>) -> vec4<f32>
  (texture_depth_cube, sampler_comparison, vec3<f32>, depth: f32) -> vec4<f32>
  (texture_depth_cube_array, sampler_comparison, vec3<f32>, layer: i32|u32, depth: f32)
      -> vec4<f32> )";

constexpr auto load_texel = R"(
  (texture_1d<T>, i32|u32, level: i32|u32) -> vec4<T>
  (texture_2d<T>, vec2<i32|u32>, level: i32|u32) -> vec4<T>
  (texture_2d_array<T>, vec2<i32|u32>, layer: i32|u32, level: i32|u32) -> vec4<T>
  (texture_3d<T>, vec3<i32|u32>, level: i32|u32) -> vec4<T>
  (texture_multisampled_2d<T>, vec2<i32|u32>, sample: i32|u32) -> vec4<T>
  (texture_depth_2d, vec2<i32|u32>, level: i32|u32) -> f32
  (texture_depth_2d_array, vec2<i32|u32>, layer: i32|u32, level: i32|u32) -> f32
  (texture_depth_multisampled_2d, vec2<i32|u32>, sample: i32|u32) -> f32
  (texture_external, vec2<i32|u32>) -> vec4<f32>
  (texture_storage_1d<T, read|read_write>, i32|u32) -> vec4<T>
  (texture_storage_2d<T, read|read_write>, vec2<i32|u32>) -> vec4<T>
  (texture_storage_2d_array<T, read|read_write>, vec2<i32|u32>, layer: i32|u32) -> vec4<T>
  (texture_storage_3d<T, read|read_write>, vec3<i32|u32>) -> vec4<T> )";

constexpr auto store_texel = R"(
  (texture_storage_1d<T, write|read_write>, i32|u32, vec4<T>)
  (texture_storage_2d<T, write|read_write>, vec2<i32|u32>, vec4<T>)
  (texture_storage_2d_array<T, write|read_write>, vec2<i32|u32>, layer: i32|u32, vec4<T>)
  (texture_storage_3d<T, write|read_write>, vec3<i32|u32>, vec4<T>) )";

constexpr auto sample = R"(
  (texture_1d<f32>, sampler, f32) -> vec4<f32>
  (texture_2d<f32>, sampler, vec2<f32>, offset?: vec2<i32>) -> vec4<f32>
  (texture_2d_array<f32>, sampler, vec2<f32>, layer: i32|u32, offset?: vec2<i32>) -> vec4<f32>
  (texture_3d<f32>, sampler, vec3<f32>, offset?: vec3<i32>) -> vec4<f32>
  (texture_cube<f32>, sampler, vec3<f32>) -> vec4<f32>
  (texture_cube_array<f32>, sampler, vec3<f32>, layer: i32|u32) -> vec4<f32>
  (texture_depth_2d, sampler, vec2<f32>, offset?: vec2<i32>) -> f32
  (texture_depth_2d_array, sampler, vec2<f32>, layer: i32|u32, offset?: vec2<i32>) -> f32
  (texture_depth_cube, sampler, vec3<f32>) -> f32
  (texture_depth_cube_array, sampler, vec3<f32>, layer: i32|u32) -> f32 )";

constexpr auto sample_bias = R"(
  (texture_2d<f32>, sampler, vec2<f32>, bias: f32, offset?: vec2<i32>) -> vec4<f32>
  (texture_2d_array<f32>, sampler, vec2<f32>, layer: i32|u32, bias: f32, offset?: vec2<i32>)
      -> vec4<f32>
  (texture_3d<f32>, sampler, vec3<f32>, bias: f32, offset?: vec3<i32>) -> vec4<f32>
  (texture_cube<f32>, sampler, vec3<f32>, bias: f32) -> vec4<f32>
  (texture_cube_array<f32>, sampler, vec3<f32>, layer: i32|u32, bias: f32) -> vec4<f32> )";

constexpr auto sample_clamped = R"(
  (texture_2d<f32>, sampler, vec2<f32>) -> vec4<f32>
  (texture_external, sampler, vec2<f32>) -> vec4<f32> )";

constexpr auto sample_compare = R"(
  (texture_depth_2d, sampler_comparison, vec2<f32>, depth: f32, offset?: vec2<i32>) -> f32
  (texture_depth_2d_array, sampler_comparison, vec2<f32>, layer: i32|u32, depth: f32,
      offset?: vec2<i32>) -> f32
  (texture_depth_cube, sampler_comparison, vec3<f32>, depth: f32) -> f32
  (texture_depth_cube_array, sampler_comparison, vec3<f32>, layer: i32|u32, depth: f32) -> f32 )";

constexpr auto sample_grad = R"(
  (texture_2d<f32>, sampler, vec2<f32>, ddx: vec2<f32>, ddy: vec2<f32>, offset?: vec2<i32>)
      -> vec4<f32>
  (texture_2d_array<f32>, sampler, vec2<f32>, layer: i32|u32, ddx: vec2<f32>, ddy: vec2<f32>,
      offset?: vec2<i32>) -> vec4<f32>
  (texture_3d<f32>, sampler, vec3<f32>, ddx: vec3<f32>, ddy: vec3<f32>, offset?: vec3<i32>)
      -> vec4<f32>
  (texture_cube<f32>, sampler, vec3<f32>, ddx: vec3<f32>, ddy: vec3<f32>) -> vec4<f32>
  (texture_cube_array<f32>, sampler, vec3<f32>, layer: i32|u32, ddx: vec3<f32>, ddy: vec3<f32>)
      -> vec4<f32> )";

constexpr auto sample_level = R"(
  (texture_1d<f32>, sampler, f32, level: f32) -> vec4<f32>
  (texture_2d<f32>, sampler, vec2<f32>, level: f32, offset?: vec2<i32>) -> vec4<f32>
  (texture_2d_array<f32>, sampler, vec2<f32>, layer: i32|u32, level: f32, offset?: vec2<i32>)
      -> vec4<f32>
  (texture_3d<f32>, sampler, vec3<f32>, level: f32, offset?: vec3<i32>) -> vec4<f32>
  (texture_cube<f32>, sampler, vec3<f32>, level: f32) -> vec4<f32>
  (texture_cube_array<f32>, sampler, vec3<f32>, layer: i32|u32, level: f32) -> vec4<f32>
  (texture_depth_2d, sampler, vec2<f32>, level: i32|u32, offset?: vec2<i32>) -> f32
  (texture_depth_2d_array, sampler, vec2<f32>, layer: i32|u32, level: i32|u32,
      offset?: vec2<i32>) -> f32
  (texture_depth_cube, sampler, vec3<f32>, level: i32|u32) -> f32
  (texture_depth_cube_array, sampler, vec3<f32>, layer: i32|u32, level: i32|u32) -> f32 )";

}  // namespace takes

struct Operation {
  Op op;
  std::string_view name;
  Effect effect;
  const char* signatures = "";
};

constexpr std::array operations{
    Operation{Op::constant, "constant", Effect::none},
    Operation{Op::global, "global", Effect::none},
    Operation{Op::parameter, "parameter", Effect::none},
    Operation{Op::var, "var", Effect::none},
    Operation{Op::load, "load", Effect::reads},
    Operation{Op::store, "store", Effect::writes},
    Operation{Op::pointer_at, "pointer_at", Effect::none},
    Operation{Op::member, "member", Effect::none},
    Operation{Op::element, "element", Effect::none},
    Operation{Op::swizzle, "swizzle", Effect::none},
    Operation{Op::construct, "construct", Effect::none},
    Operation{Op::convert, "convert", Effect::none},
    Operation{Op::let, "let", Effect::none},
    Operation{Op::call, "call", Effect::none},
    Operation{Op::if_, "if", Effect::none},
    Operation{Op::switch_, "switch", Effect::none},
    Operation{Op::loop, "loop", Effect::none},
    Operation{Op::discard, "discard", Effect::writes},
    Operation{Op::print, "print", Effect::none},
    Operation{Op::assert_, "assert", Effect::none},
    Operation{Op::break_, "break", Effect::none},
    Operation{Op::break_if, "break_if", Effect::none},
    Operation{Op::continue_, "continue", Effect::none},
    Operation{Op::return_, "return", Effect::none},
    Operation{Op::negate, "-", Effect::none, takes::one_signed},
    Operation{Op::logical_not, "!", Effect::none, takes::one_bool},
    Operation{Op::complement, "~", Effect::none, takes::one_integer},
    Operation{Op::add, "+", Effect::none, takes::sum},
    Operation{Op::subtract, "-", Effect::none, takes::sum},
    Operation{Op::multiply, "*", Effect::none, takes::product},
    Operation{Op::divide, "/", Effect::none, takes::quotient},
    Operation{Op::remainder, "%", Effect::none, takes::quotient},
    Operation{Op::bit_and, "&", Effect::none, takes::two_integers_or_bools},
    Operation{Op::bit_or, "|", Effect::none, takes::two_integers_or_bools},
    Operation{Op::bit_xor, "^", Effect::none, takes::two_integers},
    Operation{Op::shift_left, "<<", Effect::none, takes::shift},
    Operation{Op::shift_right, ">>", Effect::none, takes::shift},
    Operation{Op::equal, "==", Effect::none, takes::equality},
    Operation{Op::not_equal, "!=", Effect::none, takes::equality},
    Operation{Op::less, "<", Effect::none, takes::order},
    Operation{Op::less_equal, "<=", Effect::none, takes::order},
    Operation{Op::greater, ">", Effect::none, takes::order},
    Operation{Op::greater_equal, ">=", Effect::none, takes::order},
    Operation{Op::abs, "abs", Effect::none, takes::one_number},
    Operation{Op::acos, "acos", Effect::none, takes::one_float},
    Operation{Op::acosh, "acosh", Effect::none, takes::one_float},
    Operation{Op::all, "all", Effect::none, takes::all_or_any},
    Operation{Op::any, "any", Effect::none, takes::all_or_any},
    Operation{Op::asin, "asin", Effect::none, takes::one_float},
    Operation{Op::asinh, "asinh", Effect::none, takes::one_float},
    Operation{Op::atan, "atan", Effect::none, takes::one_float},
    Operation{Op::atan2, "atan2", Effect::none, takes::two_floats},
    Operation{Op::atanh, "atanh", Effect::none, takes::one_float},
    Operation{Op::bitcast, "bitcast", Effect::none, takes::bitcast},
    Operation{Op::ceil, "ceil", Effect::none, takes::one_float},
    Operation{Op::clamp, "clamp", Effect::none, takes::three_numbers},
    Operation{Op::cos, "cos", Effect::none, takes::one_float},
    Operation{Op::cosh, "cosh", Effect::none, takes::one_float},
    Operation{Op::count_leading_zeros, "countLeadingZeros", Effect::none,
              takes::one_concrete_integer},
    Operation{Op::count_one_bits, "countOneBits", Effect::none, takes::one_concrete_integer},
    Operation{Op::count_trailing_zeros, "countTrailingZeros", Effect::none,
              takes::one_concrete_integer},
    Operation{Op::cross, "cross", Effect::none, "(vec3<T>, vec3<T>) -> vec3<T> where T: floating"},
    Operation{Op::degrees, "degrees", Effect::none, takes::one_float},
    Operation{Op::determinant, "determinant", Effect::none, "(matCxC<T>) -> T where T: floating"},
    Operation{Op::distance, "distance", Effect::none, takes::distance},
    Operation{Op::dot, "dot", Effect::none, "(vecN<T>, vecN<T>) -> T where T: numeric"},
    Operation{Op::dot4_i8_packed, "dot4I8Packed", Effect::none, "(u32, u32) -> i32"},
    Operation{Op::dot4_u8_packed, "dot4U8Packed", Effect::none, "(u32, u32) -> u32"},
    Operation{Op::exp, "exp", Effect::none, takes::one_float},
    Operation{Op::exp2, "exp2", Effect::none, takes::one_float},
    Operation{Op::extract_bits, "extractBits", Effect::none, takes::extract_bits},
    Operation{Op::face_forward, "faceForward", Effect::none,
              "(vecN<T>, vecN<T>, vecN<T>) -> vecN<T> where T: floating"},
    Operation{Op::first_leading_bit, "firstLeadingBit", Effect::none, takes::one_concrete_integer},
    Operation{Op::first_trailing_bit, "firstTrailingBit", Effect::none,
              takes::one_concrete_integer},
    Operation{Op::floor, "floor", Effect::none, takes::one_float},
    Operation{Op::fma, "fma", Effect::none, takes::three_floats},
    Operation{Op::fract, "fract", Effect::none, takes::one_float},
    Operation{Op::frexp, "frexp", Effect::none, takes::frexp},
    Operation{Op::insert_bits, "insertBits", Effect::none, takes::insert_bits},
    Operation{Op::inverse_sqrt, "inverseSqrt", Effect::none, takes::one_float},
    Operation{Op::ldexp, "ldexp", Effect::none, takes::ldexp},
    Operation{Op::length, "length", Effect::none, takes::length},
    Operation{Op::log, "log", Effect::none, takes::one_float},
    Operation{Op::log2, "log2", Effect::none, takes::one_float},
    Operation{Op::max, "max", Effect::none, takes::two_numbers},
    Operation{Op::min, "min", Effect::none, takes::two_numbers},
    Operation{Op::mix, "mix", Effect::none, takes::mix},
    Operation{Op::modf, "modf", Effect::none, takes::modf},
    Operation{Op::normalize, "normalize", Effect::none, "(vecN<T>) -> vecN<T> where T: floating"},
    Operation{Op::pack2x16float, "pack2x16float", Effect::none, "(vec2<f32>) -> u32"},
    Operation{Op::pack2x16snorm, "pack2x16snorm", Effect::none, "(vec2<f32>) -> u32"},
    Operation{Op::pack2x16unorm, "pack2x16unorm", Effect::none, "(vec2<f32>) -> u32"},
    Operation{Op::pack4x8snorm, "pack4x8snorm", Effect::none, "(vec4<f32>) -> u32"},
    Operation{Op::pack4x8unorm, "pack4x8unorm", Effect::none, "(vec4<f32>) -> u32"},
    Operation{Op::pack4xi8, "pack4xI8", Effect::none, "(vec4<i32>) -> u32"},
    Operation{Op::pack4xi8_clamp, "pack4xI8Clamp", Effect::none, "(vec4<i32>) -> u32"},
    Operation{Op::pack4xu8, "pack4xU8", Effect::none, "(vec4<u32>) -> u32"},
    Operation{Op::pack4xu8_clamp, "pack4xU8Clamp", Effect::none, "(vec4<u32>) -> u32"},
    Operation{Op::pow, "pow", Effect::none, takes::two_floats},
    Operation{Op::quantize_to_f16, "quantizeToF16", Effect::none, takes::one_f32},
    Operation{Op::radians, "radians", Effect::none, takes::one_float},
    Operation{Op::reflect, "reflect", Effect::none,
              "(vecN<T>, vecN<T>) -> vecN<T> where T: floating"},
    Operation{Op::refract, "refract", Effect::none,
              "(vecN<T>, vecN<T>, T) -> vecN<T> where T: floating"},
    Operation{Op::reverse_bits, "reverseBits", Effect::none, takes::one_concrete_integer},
    Operation{Op::round, "round", Effect::none, takes::one_float},
    Operation{Op::saturate, "saturate", Effect::none, takes::one_float},
    Operation{Op::select, "select", Effect::none, takes::select},
    Operation{Op::sign, "sign", Effect::none, takes::one_signed},
    Operation{Op::sin, "sin", Effect::none, takes::one_float},
    Operation{Op::sinh, "sinh", Effect::none, takes::one_float},
    Operation{Op::smoothstep, "smoothstep", Effect::none, takes::three_floats},
    Operation{Op::sqrt, "sqrt", Effect::none, takes::one_float},
    Operation{Op::step, "step", Effect::none, takes::two_floats},
    Operation{Op::tan, "tan", Effect::none, takes::one_float},
    Operation{Op::tanh, "tanh", Effect::none, takes::one_float},
    Operation{Op::transpose, "transpose", Effect::none,
              "(matCxR<T>) -> matRxC<T> where T: floating"},
    Operation{Op::trunc, "trunc", Effect::none, takes::one_float},
    Operation{Op::unpack2x16float, "unpack2x16float", Effect::none, "(u32) -> vec2<f32>"},
    Operation{Op::unpack2x16snorm, "unpack2x16snorm", Effect::none, "(u32) -> vec2<f32>"},
    Operation{Op::unpack2x16unorm, "unpack2x16unorm", Effect::none, "(u32) -> vec2<f32>"},
    Operation{Op::unpack4x8snorm, "unpack4x8snorm", Effect::none, "(u32) -> vec4<f32>"},
    Operation{Op::unpack4x8unorm, "unpack4x8unorm", Effect::none, "(u32) -> vec4<f32>"},
    Operation{Op::unpack4xi8, "unpack4xI8", Effect::none, "(u32) -> vec4<i32>"},
    Operation{Op::unpack4xu8, "unpack4xU8", Effect::none, "(u32) -> vec4<u32>"},
    Operation{Op::array_length, "arrayLength", Effect::none, "(ptr<storage, array<...>>) -> u32"},
    Operation{Op::atomic_load, "atomicLoad", Effect::reads, takes::atomic_load},
    Operation{Op::atomic_store, "atomicStore", Effect::writes, takes::atomic_store},
    Operation{Op::atomic_add, "atomicAdd", Effect::writes, takes::atomic_number},
    Operation{Op::atomic_sub, "atomicSub", Effect::writes, takes::atomic_number},
    Operation{Op::atomic_max, "atomicMax", Effect::writes, takes::atomic_number},
    Operation{Op::atomic_min, "atomicMin", Effect::writes, takes::atomic_number},
    Operation{Op::atomic_and, "atomicAnd", Effect::writes, takes::atomic_bits},
    Operation{Op::atomic_or, "atomicOr", Effect::writes, takes::atomic_bits},
    Operation{Op::atomic_xor, "atomicXor", Effect::writes, takes::atomic_bits},
    Operation{Op::atomic_exchange, "atomicExchange", Effect::writes, takes::atomic_number},
    Operation{Op::atomic_compare_exchange_weak, "atomicCompareExchangeWeak", Effect::writes,
              takes::compare_exchange},
    Operation{Op::storage_barrier, "storageBarrier", Effect::barrier, "()"},
    Operation{Op::texture_barrier, "textureBarrier", Effect::barrier, "()"},
    Operation{Op::workgroup_barrier, "workgroupBarrier", Effect::barrier, "()"},
    Operation{Op::workgroup_uniform_load, "workgroupUniformLoad", Effect::barrier,
              takes::uniform_load},
    Operation{Op::subgroup_add, "subgroupAdd", Effect::subgroup, takes::one_number},
    Operation{Op::subgroup_all, "subgroupAll", Effect::subgroup, "(bool) -> bool"},
    Operation{Op::subgroup_and, "subgroupAnd", Effect::subgroup, takes::one_concrete_integer},
    Operation{Op::subgroup_any, "subgroupAny", Effect::subgroup, "(bool) -> bool"},
    Operation{Op::subgroup_ballot, "subgroupBallot", Effect::subgroup, "(bool) -> vec4<u32>"},
    Operation{Op::subgroup_barrier, "subgroupBarrier", Effect::subgroup, "()"},
    Operation{Op::subgroup_broadcast, "subgroupBroadcast", Effect::subgroup,
              takes::number_and_lane},
    Operation{Op::subgroup_broadcast_first, "subgroupBroadcastFirst", Effect::subgroup,
              takes::one_number},
    Operation{Op::subgroup_elect, "subgroupElect", Effect::subgroup, "() -> bool"},
    Operation{Op::subgroup_exclusive_add, "subgroupExclusiveAdd", Effect::subgroup,
              takes::one_number},
    Operation{Op::subgroup_exclusive_mul, "subgroupExclusiveMul", Effect::subgroup,
              takes::one_number},
    Operation{Op::subgroup_inclusive_add, "subgroupInclusiveAdd", Effect::subgroup,
              takes::one_number},
    Operation{Op::subgroup_inclusive_mul, "subgroupInclusiveMul", Effect::subgroup,
              takes::one_number},
    Operation{Op::subgroup_max, "subgroupMax", Effect::subgroup, takes::one_number},
    Operation{Op::subgroup_min, "subgroupMin", Effect::subgroup, takes::one_number},
    Operation{Op::subgroup_mul, "subgroupMul", Effect::subgroup, takes::one_number},
    Operation{Op::subgroup_or, "subgroupOr", Effect::subgroup, takes::one_concrete_integer},
    Operation{Op::subgroup_shuffle, "subgroupShuffle", Effect::subgroup, takes::number_and_lane},
    Operation{Op::subgroup_shuffle_down, "subgroupShuffleDown", Effect::subgroup,
              takes::number_and_u32},
    Operation{Op::subgroup_shuffle_up, "subgroupShuffleUp", Effect::subgroup,
              takes::number_and_u32},
    Operation{Op::subgroup_shuffle_xor, "subgroupShuffleXor", Effect::subgroup,
              takes::number_and_u32},
    Operation{Op::subgroup_xor, "subgroupXor", Effect::subgroup, takes::one_concrete_integer},
    Operation{Op::quad_broadcast, "quadBroadcast", Effect::subgroup, takes::number_and_lane},
    Operation{Op::quad_swap_diagonal, "quadSwapDiagonal", Effect::subgroup, takes::one_number},
    Operation{Op::quad_swap_x, "quadSwapX", Effect::subgroup, takes::one_number},
    Operation{Op::quad_swap_y, "quadSwapY", Effect::subgroup, takes::one_number},
    Operation{Op::dpdx, "dpdx", Effect::derivative, takes::one_f32},
    Operation{Op::dpdx_coarse, "dpdxCoarse", Effect::derivative, takes::one_f32},
    Operation{Op::dpdx_fine, "dpdxFine", Effect::derivative, takes::one_f32},
    Operation{Op::dpdy, "dpdy", Effect::derivative, takes::one_f32},
    Operation{Op::dpdy_coarse, "dpdyCoarse", Effect::derivative, takes::one_f32},
    Operation{Op::dpdy_fine, "dpdyFine", Effect::derivative, takes::one_f32},
    Operation{Op::fwidth, "fwidth", Effect::derivative, takes::one_f32},
    Operation{Op::fwidth_coarse, "fwidthCoarse", Effect::derivative, takes::one_f32},
    Operation{Op::fwidth_fine, "fwidthFine", Effect::derivative, takes::one_f32},
    Operation{Op::texture_dimensions, "textureDimensions", Effect::none, takes::dimensions},
    Operation{Op::texture_num_layers, "textureNumLayers", Effect::none, takes::num_layers},
    Operation{Op::texture_num_levels, "textureNumLevels", Effect::none, takes::num_levels},
    Operation{Op::texture_num_samples, "textureNumSamples", Effect::none, takes::num_samples},
    Operation{Op::texture_gather, "textureGather", Effect::reads, takes::gather},
    Operation{Op::texture_gather_compare, "textureGatherCompare", Effect::reads,
              takes::gather_compare},
    Operation{Op::texture_load, "textureLoad", Effect::reads, takes::load_texel},
    Operation{Op::texture_sample_base_clamp_to_edge, "textureSampleBaseClampToEdge", Effect::reads,
              takes::sample_clamped},
    Operation{Op::texture_sample_compare_level, "textureSampleCompareLevel", Effect::reads,
              takes::sample_compare},
    Operation{Op::texture_sample_grad, "textureSampleGrad", Effect::reads, takes::sample_grad},
    Operation{Op::texture_sample_level, "textureSampleLevel", Effect::reads, takes::sample_level},
    Operation{Op::texture_sample, "textureSample", Effect::derivative, takes::sample},
    Operation{Op::texture_sample_bias, "textureSampleBias", Effect::derivative, takes::sample_bias},
    Operation{Op::texture_sample_compare, "textureSampleCompare", Effect::derivative,
              takes::sample_compare},
    Operation{Op::texture_store, "textureStore", Effect::writes, takes::store_texel},
};

static_assert(std::ranges::is_sorted(operations, {}, &Operation::op) &&
              operations.size() == op_count);

}  // namespace

std::string_view name_of(Op op) { return operations[static_cast<std::size_t>(op)].name; }

Effect effect_of(Op op) { return operations[static_cast<std::size_t>(op)].effect; }

std::string_view signature_text_of(Op op) {
  return operations[static_cast<std::size_t>(op)].signatures;
}

std::optional<Op> builtin_named(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, Op> all;
    for (const Operation& operation : operations) {
      if (is_builtin(operation.op)) all.emplace(operation.name, operation.op);
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace quire::ir
