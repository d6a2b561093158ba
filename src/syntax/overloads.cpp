#include "syntax/overloads.hpp"

#include <algorithm>

#include "syntax/builtins.hpp"

namespace quire::syntax {

namespace {

using Kind = Type::Kind;

bool is_unknown(const Expr& expr) { return expr.type->is(Kind::unknown); }

/// `scalar`, or the first that it converts to, among those that a signature allows.
std::optional<Scalar> allowed_scalar(Scalar scalar, const Signature& signature) {
  for (const Scalar to : {scalar, Scalar::abstract_float, Scalar::i32, Scalar::u32, Scalar::f32}) {
    if (common_scalar(scalar, to) == to && signature.allows(to)) return to;
  }
  return std::nullopt;
}

/// A signature's T for these arguments, or null.
const Type* generic_of(Types& types, const Signature& signature, std::span<const Expr> arguments) {
  const Type* first = arguments[0].type;
  if (signature.parameters[0] == 'A' || signature.parameters[0] == 'W') {
    if (!first->is(Kind::pointer)) return nullptr;
    return first->element->is(Kind::atomic) ? first->element->element : first->element;
  }
  if (signature.parameters[0] != 'T') return first;
  std::optional scalar = first->scalar;
  for (std::size_t i = 0; i < arguments.size() && scalar; ++i) {
    if (std::string_view("TSM").find(signature.parameters[i]) != std::string_view::npos) {
      scalar = common_scalar(*scalar, arguments[i].type->scalar);
    }
  }
  if (scalar) scalar = allowed_scalar(*scalar, signature);
  if (!scalar || !signature.allows_shape(*first)) return nullptr;
  const Type* type = types.with_scalar(first, *scalar);
  const auto is_constant = [](const Expr& argument) { return argument.stage == Stage::constant; };
  return std::ranges::all_of(arguments, is_constant) ? type : types.concrete(type);
}

bool fits(Types& types, char parameter, const Type* given, const Type* generic) {
  const auto converts = [&](Scalar scalar, u32 count) {
    return types.converts(given, types.vector(scalar, count));
  };
  const Type* target = given->is(Kind::pointer) ? given->element : types.unknown();
  switch (parameter) {
    case 'T': return types.converts(given, generic);
    case 'S': return converts(generic->scalar, 1);
    case 'M': return converts(generic->scalar, 1) || types.converts(given, generic);
    case 'B': return converts(Scalar::boolean, 1) || converts(Scalar::boolean, generic->count);
    case 'I': return converts(Scalar::i32, generic->count);
    case 'U': return converts(Scalar::u32, 1);
    case 'N': return converts(Scalar::u32, 1) || converts(Scalar::i32, 1);
    case 'A': return target->is(Kind::atomic);
    case 'R': return target->runtime_sized;
    default:
      return given->space == Space::workgroup &&
             (generic->is_constructible() || generic->is_plain());
  }
}

const Type* result_of(Types& types, Signature::Result result, const Type* generic) {
  using enum Signature::Result;
  const Type* concrete = types.concrete(generic);
  switch (result) {
    case none: return nullptr;
    case unknown: return types.unknown();
    case same: return generic;
    case component: return types.scalar(generic->scalar);
    case transposed: return types.matrix(generic->scalar, generic->element->count, generic->count);
    case exchange:
      return types.structure(
          "__atomic_compare_exchange_result",
          {{"old_value", generic}, {"exchanged", types.scalar(Scalar::boolean)}});
    case frexp:
      return types.structure("__frexp_result", {{"fract", concrete},
                                                {"exp", types.with_scalar(generic, Scalar::i32)}});
    case modf: return types.structure("__modf_result", {{"fract", concrete}, {"whole", concrete}});
    case boolean: return types.scalar(Scalar::boolean);
    case u32: return types.scalar(Scalar::u32);
    case i32: return types.scalar(Scalar::i32);
    case vec2f: return types.vector(Scalar::f32, 2);
    case vec4f: return types.vector(Scalar::f32, 4);
    case vec4i: return types.vector(Scalar::i32, 4);
    case vec4u: return types.vector(Scalar::u32, 4);
  }
  return nullptr;
}

/// The type of `a op b` for an operator of arithmetic, and operands of one scalar type.
const Type* arithmetic_result(Types& types, std::string_view op, const Type* a, const Type* b) {
  if (a->is_plain() && b->is_plain()) {
    return a == b || b->is(Kind::scalar) ? a : a->is(Kind::scalar) ? b : nullptr;
  }
  if (op != "*") return (op == "+" || op == "-") && a == b ? a : nullptr;
  if (a->is(Kind::scalar) || b->is(Kind::scalar)) return a->is(Kind::scalar) ? b : a;
  if (a->count != (b->is(Kind::matrix) ? b->element->count : b->count)) return nullptr;
  if (b->is(Kind::vector)) return a->element;
  if (a->is(Kind::vector)) return types.vector(a->scalar, b->count);
  return types.matrix(a->scalar, b->count, a->element->count);
}

/// Whether the arguments are `count` values that each convert to `type`.
bool are(Types& types, std::span<const Expr> arguments, u64 count, const Type* type) {
  return arguments.size() == count && std::ranges::all_of(arguments, [&](const Expr& argument) {
           return types.converts(argument.type, type);
         });
}

}  // namespace

std::optional<const Type*> builtin_result(Types& types, std::string_view name,
                                          std::span<const Expr> arguments) {
  const Signature& signature = signature_of(name);
  if (signature.result == Signature::Result::unknown) return types.unknown();
  if (arguments.size() != signature.parameters.size()) return std::nullopt;
  if (arguments.empty()) return result_of(types, signature.result, types.unknown());
  const bool points = signature.parameters[0] == 'A' || signature.parameters[0] == 'R';
  if (!points && std::ranges::any_of(arguments, is_unknown)) return types.unknown();
  const Type* generic = generic_of(types, signature, arguments);
  if (generic == nullptr) return std::nullopt;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!fits(types, signature.parameters[i], arguments[i].type, generic)) return std::nullopt;
  }
  return result_of(types, signature.result, generic);
}

bool unary_takes(std::string_view op, const Type* operand) {
  const Scalar scalar = operand->scalar;
  if (!operand->is_plain()) return operand->is(Kind::unknown);
  if (op == "-") return scalar != Scalar::boolean && !is_unsigned(scalar);
  return op == "!" ? scalar == Scalar::boolean : is_integer(scalar);
}

const Type* binary_result(Types& types, std::string_view op, const Type* a, const Type* b) {
  if (a == types.unknown() || b == types.unknown()) return types.unknown();
  if (!a->is_numeric() || !b->is_numeric()) return nullptr;
  if (op == "<<" || op == ">>") {
    const bool shifts =
        is_integer(a->scalar) && types.converts(b, types.with_scalar(a, Scalar::u32));
    return shifts ? a : nullptr;
  }
  const std::optional scalar = common_scalar(a->scalar, b->scalar);
  if (!scalar) return nullptr;
  a = types.with_scalar(a, *scalar);
  b = types.with_scalar(b, *scalar);
  const bool logical = scalar == Scalar::boolean;
  if (op.find_first_of("+-*/%") == 0) return logical ? nullptr : arithmetic_result(types, op, a, b);
  if (a != b || !a->is_plain()) return nullptr;
  if (op == "&&" || op == "||") return logical && a->is(Kind::scalar) ? a : nullptr;
  if (op.find_first_of("&|^") == 0) {
    return is_integer(*scalar) || (logical && op != "^") ? a : nullptr;
  }
  return logical && op != "==" && op != "!=" ? nullptr : types.with_scalar(a, Scalar::boolean);
}

bool constructor_takes(Types& types, const Type* made, std::span<const Expr> arguments) {
  if (made == types.unknown() || std::ranges::any_of(arguments, is_unknown)) return true;
  if (!made->is_constructible() || arguments.empty()) return made->is_constructible();
  if (made->is(Kind::array)) return are(types, arguments, made->count, made->element);
  if (made->is(Kind::structure)) {
    return std::ranges::equal(arguments, made->members, [&](const Expr& a, const Type::Member& m) {
      return types.converts(a.type, m.type);
    });
  }
  const Type* first = arguments[0].type;
  const bool converts = arguments.size() == 1 && first->kind == made->kind &&
                        first->count == made->count && first->scalar_count == made->scalar_count;
  const Type* scalar = types.scalar(made->scalar);
  if (converts || made->is(Kind::scalar)) return converts;
  if (made->is(Kind::matrix)) {
    return are(types, arguments, made->count, made->element) ||
           are(types, arguments, made->scalar_count, scalar);
  }
  // WGSL wants the scalar of a splat to be of the vector's type, but kernels written for naga
  // differ.
  if (arguments.size() == 1) return first->is(Kind::scalar);
  u64 components = 0;
  for (const Expr& argument : arguments) {
    if (!argument.type->is_plain() ||
        !types.converts(types.scalar(argument.type->scalar), scalar)) {
      return false;
    }
    components += argument.type->count;
  }
  return components == made->count;
}

bool bitcast_takes(Types& types, const Type* made, std::span<const Expr> arguments) {
  const auto has_bits = [](const Type* type) {
    return type->is_plain() && type->scalar != Scalar::boolean;
  };
  if (arguments.size() != 1 || !has_bits(made)) return false;
  const Type* given = types.concrete(arguments[0].type);
  return given == types.unknown() || (has_bits(given) && given->bytes == made->bytes);
}

}  // namespace quire::syntax
