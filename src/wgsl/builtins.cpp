#include "wgsl/builtins.hpp"

#include <algorithm>
#include <unordered_map>

namespace quire::wgsl {

namespace {

enum class Result : std::uint8_t {
  none,
  unknown,
  /// The shape of the first argument, in the scalar that all of them convert to.
  like_arguments,
  like_float_arguments,
  like_first,
  component,
  float_component,
  selected,
  transposed,
  pointee,
  exchange,
  frexp,
  modf,
  boolean,
  u32,
  i32,
  vec2f,
  vec4f,
  vec4i,
  vec4u,
};

const std::unordered_map<std::string_view, Result>& functions() {
  static const auto table = [] {
    std::unordered_map<std::string_view, Result> all;
    const auto add = [&](Result result, std::string_view names) {
      for (std::size_t at = 0; at < names.size();) {
        const std::size_t end = std::min(names.find(' ', at), names.size());
        all[names.substr(at, end - at)] = result;
        at = end + 1;
      }
    };
    add(Result::none, "atomicStore storageBarrier subgroupBarrier textureBarrier workgroupBarrier");
    add(Result::unknown, "bitcast");
    add(Result::like_arguments, "abs clamp max min sign");
    add(Result::like_float_arguments,
        "acos acosh asin asinh atan atan2 atanh ceil cos cosh cross degrees exp exp2 faceForward "
        "floor fma fract inverseSqrt ldexp log log2 mix normalize pow radians reflect refract "
        "round saturate sin sinh smoothstep sqrt step tan tanh trunc");
    add(Result::like_first,
        "countLeadingZeros countOneBits countTrailingZeros extractBits firstLeadingBit "
        "firstTrailingBit insertBits quantizeToF16 reverseBits dpdx dpdxCoarse dpdxFine dpdy "
        "dpdyCoarse dpdyFine fwidth fwidthCoarse fwidthFine quadBroadcast quadSwapDiagonal "
        "quadSwapX quadSwapY subgroupAdd subgroupAnd subgroupBroadcast subgroupBroadcastFirst "
        "subgroupExclusiveAdd subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul "
        "subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle subgroupShuffleDown "
        "subgroupShuffleUp subgroupShuffleXor subgroupXor");
    add(Result::component, "dot");
    add(Result::float_component, "determinant distance length");
    add(Result::selected, "select");
    add(Result::transposed, "transpose");
    add(Result::pointee,
        "atomicAdd atomicAnd atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicSub "
        "atomicXor workgroupUniformLoad");
    add(Result::exchange, "atomicCompareExchangeWeak");
    add(Result::frexp, "frexp");
    add(Result::modf, "modf");
    add(Result::boolean, "all any subgroupAll subgroupAny subgroupElect");
    add(Result::u32,
        "arrayLength dot4U8Packed pack2x16float pack2x16snorm pack2x16unorm pack4x8snorm "
        "pack4x8unorm pack4xI8 pack4xI8Clamp pack4xU8 pack4xU8Clamp");
    add(Result::i32, "dot4I8Packed");
    add(Result::vec2f, "unpack2x16float unpack2x16snorm unpack2x16unorm");
    add(Result::vec4f, "unpack4x8snorm unpack4x8unorm");
    add(Result::vec4i, "unpack4xI8");
    add(Result::vec4u, "subgroupBallot unpack4xU8");
    add(Result::unknown,
        "textureAtomicAdd textureAtomicAnd textureAtomicMax textureAtomicMin textureAtomicOr "
        "textureAtomicXor textureDimensions textureGather textureGatherCompare textureLoad "
        "textureNumLayers textureNumLevels textureNumSamples textureSample "
        "textureSampleBaseClampToEdge textureSampleBias textureSampleCompare "
        "textureSampleCompareLevel textureSampleGrad textureSampleLevel textureStore");
    return all;
  }();
  return table;
}

/// The first argument's shape in the common scalar of the first `count` arguments.
const Type* unified(Types& types, std::span<const Expr> arguments, std::size_t count,
                    Scalar least) {
  Scalar scalar = least;
  bool at_runtime = false;
  for (const Expr& argument : arguments) at_runtime |= argument.stage != Stage::constant;
  for (const Expr& argument : arguments.first(std::min(count, arguments.size()))) {
    const std::optional common = common_scalar(scalar, argument.type->scalar);
    if (!argument.type->is_numeric()) return argument.type;
    if (&argument == arguments.data() || common) scalar = common.value_or(argument.type->scalar);
  }
  const Type* type = types.with_scalar(arguments[0].type, scalar);
  return at_runtime ? types.concrete(type) : type;
}

const Type* from_arguments(Types& types, Result result, std::span<const Expr> arguments) {
  const Type* first = arguments[0].type;
  const Type* target = first->is(Type::Kind::pointer) ? first->element : types.unknown();
  const Type* held = target->is(Type::Kind::atomic) ? target->element : target;
  const auto numbers = [&] { return unified(types, arguments, 3, Scalar::abstract_int); };
  const auto floats = [&] { return unified(types, arguments, 3, Scalar::abstract_float); };
  if (result == Result::pointee) return held;
  if (result == Result::exchange) {
    return types.structure("__atomic_compare_exchange_result",
                           {{"old_value", held}, {"exchanged", types.scalar(Scalar::boolean)}});
  }
  if (!first->is_numeric()) return types.unknown();
  switch (result) {
    case Result::like_arguments: return numbers();
    case Result::like_float_arguments: return floats();
    case Result::like_first: return types.concrete(unified(types, arguments, 2, first->scalar));
    case Result::selected: return unified(types, arguments, 2, Scalar::abstract_int);
    case Result::component:
    case Result::float_component: {
      const Type* type = result == Result::component ? numbers() : floats();
      return type->is_numeric() ? types.scalar(type->scalar) : types.unknown();
    }
    case Result::transposed:
      return first->is(Type::Kind::matrix)
                 ? types.matrix(first->scalar, first->element->count, first->count)
                 : types.unknown();
    default: break;
  }
  // A constant result's members are abstract, which a struct here cannot be.
  if (is_abstract(first->scalar)) return types.unknown();
  if (result == Result::modf) {
    return types.structure("__modf_result", {{"fract", first}, {"whole", first}});
  }
  return types.structure("__frexp_result",
                         {{"fract", first}, {"exp", types.with_scalar(first, Scalar::i32)}});
}

std::optional<Scalar> scalar_named(std::string_view name) {
  constexpr std::array names{"bool", "i32", "u32", "i64", "u64", "f16", "f32", "f64"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Scalar>(static_cast<int>(Scalar::boolean) + (found - names.begin()));
}

}  // namespace

bool is_builtin_function(std::string_view name) { return functions().contains(name); }

bool is_constant_function(std::string_view name) {
  return !is_collective_function(name) && !name.starts_with("atomic") &&
         !name.starts_with("texture") && !name.starts_with("dpd") && !name.starts_with("fwidth") &&
         name != "arrayLength";
}

bool is_collective_function(std::string_view name) {
  return name.ends_with("Barrier") || name.starts_with("subgroup") || name.starts_with("quad") ||
         name == "workgroupUniformLoad";
}

const Type* builtin_result(Types& types, std::string_view name, std::span<const Expr> arguments) {
  const Result result = functions().at(name);
  switch (result) {
    case Result::none: return nullptr;
    case Result::unknown: return types.unknown();
    case Result::boolean: return types.scalar(Scalar::boolean);
    case Result::u32: return types.scalar(Scalar::u32);
    case Result::i32: return types.scalar(Scalar::i32);
    case Result::vec2f: return types.vector(Scalar::f32, 2);
    case Result::vec4f: return types.vector(Scalar::f32, 4);
    case Result::vec4i: return types.vector(Scalar::i32, 4);
    case Result::vec4u: return types.vector(Scalar::u32, 4);
    default: return arguments.empty() ? types.unknown() : from_arguments(types, result, arguments);
  }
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

}  // namespace quire::wgsl
