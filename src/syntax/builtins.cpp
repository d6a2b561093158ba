#include "syntax/builtins.hpp"

#include <algorithm>
#include <unordered_map>

namespace quire::syntax {

namespace {

constexpr u32 set_of(std::initializer_list<Scalar> scalars) {
  u32 set = 0;
  for (const Scalar scalar : scalars) set |= 1U << static_cast<u32>(scalar);
  return set;
}

const std::unordered_map<std::string_view, Signature>& functions() {
  using enum Scalar;
  using enum Signature::Shape;
  using Result = Signature::Result;
  constexpr auto floats = set_of({abstract_float, f16, f32, f64});
  constexpr auto integers = set_of({i32, u32, i64, u64});
  constexpr auto concrete_numbers = integers | set_of({f16, f32, f64});
  constexpr auto numbers = floats | integers | set_of({abstract_int});
  constexpr auto truths = set_of({boolean});

  static const auto table = [] {
    std::unordered_map<std::string_view, Signature> all;
    const auto add = [&](Signature signature, std::string_view names) {
      for (std::size_t at = 0; at < names.size();) {
        const std::size_t end = std::min(names.find(' ', at), names.size());
        all[names.substr(at, end - at)] = signature;
        at = end + 1;
      }
    };
    add({"T", numbers}, "abs");
    add({"T", numbers & ~set_of({u32, u64})}, "sign");
    add({"TT", numbers}, "max min");
    add({"TTT", numbers}, "clamp");
    add({"TT", numbers, vector, Result::component}, "dot");
    add({"TTB", numbers | truths}, "select");
    add({"T", truths, plain, Result::boolean}, "all any");

    add({"T", floats},
        "acos acosh asin asinh atan atanh ceil cos cosh degrees exp exp2 floor fract inverseSqrt "
        "log log2 radians round saturate sin sinh sqrt tan tanh trunc");
    add({"TT", floats}, "atan2 pow step");
    add({"TTT", floats}, "fma smoothstep");
    add({"TTM", floats}, "mix");
    add({"TI", floats}, "ldexp");
    add({"T", floats, plain, Result::frexp}, "frexp");
    add({"T", floats, plain, Result::modf}, "modf");
    add({"T", floats, plain, Result::component}, "length");
    add({"TT", floats, plain, Result::component}, "distance");
    add({"T", floats, vector}, "normalize");
    add({"TT", floats, vec3}, "cross");
    add({"TT", floats, vector}, "reflect");
    add({"TTS", floats, vector}, "refract");
    add({"TTT", floats, vector}, "faceForward");
    add({"T", floats, square, Result::component}, "determinant");
    add({"T", floats, matrix, Result::transposed}, "transpose");
    add({"T", set_of({f32})},
        "quantizeToF16 dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine fwidth fwidthCoarse "
        "fwidthFine");

    add({"T", integers},
        "countLeadingZeros countOneBits countTrailingZeros firstLeadingBit firstTrailingBit "
        "reverseBits subgroupAnd subgroupOr subgroupXor");
    add({"TUU", integers}, "extractBits");
    add({"TTUU", integers}, "insertBits");
    add({"UU", 0, plain, Result::u32}, "dot4U8Packed");
    add({"UU", 0, plain, Result::i32}, "dot4I8Packed");
    add({"T", set_of({f32}), vec2, Result::u32}, "pack2x16float pack2x16snorm pack2x16unorm");
    add({"T", set_of({f32}), vec4, Result::u32}, "pack4x8snorm pack4x8unorm");
    add({"T", set_of({i32}), vec4, Result::u32}, "pack4xI8 pack4xI8Clamp");
    add({"T", set_of({u32}), vec4, Result::u32}, "pack4xU8 pack4xU8Clamp");
    add({"U", 0, plain, Result::vec2f}, "unpack2x16float unpack2x16snorm unpack2x16unorm");
    add({"U", 0, plain, Result::vec4f}, "unpack4x8snorm unpack4x8unorm");
    add({"U", 0, plain, Result::vec4i}, "unpack4xI8");
    add({"U", 0, plain, Result::vec4u}, "unpack4xU8");

    add({"R", 0, plain, Result::u32}, "arrayLength");
    add({"A"}, "atomicLoad");
    add({"AT", 0, plain, Result::none}, "atomicStore");
    add({"AT"},
        "atomicAdd atomicAnd atomicExchange atomicMax atomicMin atomicOr atomicSub atomicXor");
    add({"ATT", 0, plain, Result::exchange}, "atomicCompareExchangeWeak");
    add({"W"}, "workgroupUniformLoad");
    add({"", 0, plain, Result::none},
        "storageBarrier subgroupBarrier textureBarrier workgroupBarrier");

    add({"", 0, plain, Result::boolean}, "subgroupElect");
    add({"T", truths, scalar}, "subgroupAll subgroupAny");
    add({"T", truths, scalar, Result::vec4u}, "subgroupBallot");
    add({"T", concrete_numbers},
        "quadSwapDiagonal quadSwapX quadSwapY subgroupAdd subgroupBroadcastFirst "
        "subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul "
        "subgroupMax subgroupMin subgroupMul");
    add({"TN", concrete_numbers}, "quadBroadcast subgroupBroadcast subgroupShuffle");
    add({"TU", concrete_numbers}, "subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor");

    add({"", 0, plain, Result::unknown},
        "bitcast textureAtomicAdd textureAtomicAnd textureAtomicMax textureAtomicMin "
        "textureAtomicOr "
        "textureAtomicXor textureDimensions textureGather textureGatherCompare textureLoad "
        "textureNumLayers textureNumLevels textureNumSamples textureSample "
        "textureSampleBaseClampToEdge textureSampleBias textureSampleCompare "
        "textureSampleCompareLevel textureSampleGrad textureSampleLevel textureStore");
    return all;
  }();
  return table;
}

std::optional<Scalar> scalar_named(std::string_view name) {
  constexpr std::array names{"bool", "i32", "u32", "i64", "u64", "f16", "f32", "f64"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Scalar>(static_cast<int>(Scalar::boolean) + (found - names.begin()));
}

}  // namespace

bool is_builtin_function(std::string_view name) { return functions().contains(name); }

std::vector<std::string_view> builtin_functions() {
  std::vector<std::string_view> names;
  names.reserve(functions().size());
  for (const auto& [name, signature] : functions()) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

bool is_constant_function(std::string_view name) {
  return !is_collective_function(name) && !name.starts_with("atomic") &&
         !name.starts_with("texture") && !name.starts_with("dpd") && !name.starts_with("fwidth") &&
         name != "arrayLength";
}

bool is_collective_function(std::string_view name) {
  return name.ends_with("Barrier") || name.starts_with("subgroup") || name.starts_with("quad") ||
         name == "workgroupUniformLoad";
}

const Signature& signature_of(std::string_view name) { return functions().at(name); }

bool Signature::allows(Scalar scalar) const { return (scalars & set_of({scalar})) != 0; }

bool Signature::allows_shape(const Type& type) const {
  if (type.is(Type::Kind::scalar)) return shape == Shape::scalar || shape == Shape::plain;
  if (type.is(Type::Kind::vector)) {
    return shape == Shape::plain || shape == Shape::vector ||
           shape == static_cast<Shape>(type.count);
  }
  return type.is(Type::Kind::matrix) &&
         (shape == Shape::matrix || (shape == Shape::square && type.count == type.element->count));
}

std::optional<TypeName> predeclared_type(std::string_view name) {
  const auto size_at = [&](std::size_t at) {
    return at < name.size() && name[at] >= '2' && name[at] <= '4' ? static_cast<u32>(name[at] - '0')
                                                                  : 0;
  };
  const auto suffixed = [&](TypeName type, std::size_t at,
                            std::string_view letters) -> std::optional<TypeName> {
    constexpr std::array scalars{Scalar::f32, Scalar::f16, Scalar::i32, Scalar::u32};
    if (name.size() == at) return type;
    if (name.size() > at + 1 || letters.find(name[at]) == std::string_view::npos)
      return std::nullopt;
    type.scalar = scalars[letters.find(name[at])];
    return type;
  };
  if (name.starts_with("vec") && size_at(3) != 0) {
    return suffixed({Type::Kind::vector, size_at(3)}, 4, "fhiu");
  }
  if (name.starts_with("mat") && size_at(3) != 0 && size_at(5) != 0 && name[4] == 'x') {
    return suffixed({Type::Kind::matrix, size_at(3), size_at(5)}, 6, "fh");
  }
  if (const std::optional scalar = scalar_named(name)) {
    return TypeName{.kind = Type::Kind::scalar, .scalar = scalar};
  }
  if (name == "array") return TypeName{Type::Kind::array};
  if (name == "atomic") return TypeName{Type::Kind::atomic};
  if (name == "ptr") return TypeName{Type::Kind::pointer};
  if (name.starts_with("texture_") || name == "sampler" || name == "sampler_comparison" ||
      name == "binding_array") {
    return TypeName{Type::Kind::handle};
  }
  return std::nullopt;
}

bool is_predeclared(std::string_view name) {
  constexpr std::array words{"function", "private", "workgroup", "uniform",
                             "storage",  "read",    "write",     "read_write"};
  return is_builtin_function(name) || predeclared_type(name) ||
         std::ranges::find(words, name) != words.end();
}

}  // namespace quire::syntax
