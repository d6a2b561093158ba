#include "ir/overloads.hpp"

#include <algorithm>

#include "ir/signature.hpp"

namespace quire::ir {

namespace {

/// The scalars that may stand for this one.
constexpr u32 conversions_of(Scalar scalar) {
  if (scalar == Scalar::abstract_int) return every_scalar & ~bit_of(Scalar::boolean);
  return scalar == Scalar::abstract_float ? scalars_where(is_float) : bit_of(scalar);
}

/// The one with the best conversion rank. The 64-bit types follow all of the specification's, so
/// that they never change what a standard program means.
Scalar best_ranked(u32 scalars) {
  using enum Scalar;
  for (const Scalar s : {abstract_int, i32, u32, abstract_float, f32, f16, i64, u64, f64}) {
    if ((scalars & bit_of(s)) != 0) return s;
  }
  return boolean;
}

/// The scalars that `bitcast` may read an argument as.
u32 bitcast_sources(const Types& types, const Type& argument, const Type* target) {
  if (target == nullptr || !target->is_plain() || target->has(Scalar::boolean) ||
      is_abstract(target->scalar)) {
    return 0;
  }
  const bool is_wide_target = types.scalar(target->scalar)->bytes == 8;
  u32 sources = 0;
  for (u32 s = 0; s <= static_cast<u32>(Scalar::f64); ++s) {
    const u64 bytes = types.scalar(static_cast<Scalar>(s))->bytes;
    // Only the author brings in a 64-bit type.
    if (bytes == 8 && is_abstract(argument.scalar) && !is_wide_target) continue;
    if (bytes * argument.count == target->bytes) sources |= 1U << s;
  }
  // An abstract integer is cast to an unsigned type by value, and so may be too large for i32.
  const bool is_by_value = argument.scalar == Scalar::abstract_int && is_unsigned(target->scalar) &&
                           argument.count == target->count;
  return is_by_value ? bit_of(target->scalar) : sources;
}

/// What the letters of one signature stand for, given the arguments so far.
class SignatureMatch {
 public:
  SignatureMatch(const Signature& signature, u32 allowed_scalars)
      : allowed_(allowed_scalars), generic_(signature.generic_scalars & allowed_scalars) {}

  bool accepts(const TypePattern& pattern, const Type* given) {
    if (pattern.spaces != 0) {
      if (!given->is_pointer() || (pattern.spaces & bit_of(given->space)) == 0 ||
          (pattern.accesses & bit_of(given->access)) == 0) {
        return false;
      }
      given = given->element;
    }
    switch (pattern.form) {
      case Form::scalar:
        return given->is(Type::Kind::scalar) && accepts_scalar(pattern, given->scalar);
      case Form::vector:
        return given->is(Type::Kind::vector) && accepts_size(pattern.rows, given->count) &&
               accepts_scalar(pattern, given->scalar);
      case Form::matrix:
        return given->is(Type::Kind::matrix) && accepts_size(pattern.columns, given->count) &&
               accepts_size(pattern.rows, given->element->count) &&
               accepts_scalar(pattern, given->scalar);
      case Form::atomic:
        return given->is(Type::Kind::atomic) && accepts_scalar(pattern, given->scalar);
      case Form::runtime_array: return given->runtime_sized;
      case Form::constructible: constructible_ = given; return given->is_constructible;
      case Form::texture:
        return given->is(Type::Kind::texture) && (pattern.textures & bit_of(given->texture)) != 0 &&
               (pattern.accesses & bit_of(given->texture.access)) != 0 &&
               accepts_scalar(pattern, given->texture.channel);
      case Form::sampler: return given->is(Type::Kind::sampler);
      case Form::comparison_sampler: return given->is(Type::Kind::comparison_sampler);
      default: return false;
    }
  }

  const Type* parameter(Types& types, const TypePattern& pattern, const Type* given) const {
    if (!given->is_numeric() || !is_abstract(given->scalar)) return given;
    const u32 choices = pattern.is_generic ? generic_ : choices_for(pattern, given->scalar);
    return types.with_scalar(given, best_ranked(choices));
  }

  const Type* result(Types& types, const TypePattern& pattern, const Type* target) const {
    if (pattern.form == Form::nothing) return nullptr;
    if (pattern.form == Form::target) return target;
    if (pattern.form == Form::constructible) return constructible_;
    const Scalar scalar = best_ranked(pattern.is_generic ? generic_ : pattern.scalars);
    const Type* type = pattern.form == Form::matrix
                           ? types.matrix(scalar, size(pattern.columns), size(pattern.rows))
                           : types.vector(scalar, size(pattern.rows));
    switch (pattern.wrapper) {
      case TypePattern::Wrapper::frexp: return types.frexp_result(type);
      case TypePattern::Wrapper::modf: return types.modf_result(type);
      case TypePattern::Wrapper::exchange: return types.exchange_result(type);
      default: return type;
    }
  }

 private:
  using Form = TypePattern::Form;

  [[nodiscard]] u32 choices_for(const TypePattern& pattern, Scalar given) const {
    return pattern.scalars & allowed_ & conversions_of(given);
  }

  bool accepts_scalar(const TypePattern& pattern, Scalar given) {
    if (!pattern.is_generic) return choices_for(pattern, given) != 0;
    generic_ &= conversions_of(given);
    return generic_ != 0;
  }

  bool accepts_size(char symbol, u32 given) {
    if (symbol >= 'A' && size(symbol) == 0)
      sizes_[letter_index(symbol)] = static_cast<std::uint8_t>(given);
    return size(symbol) == given;
  }

  /// 0 for a letter that no argument has fixed yet.
  [[nodiscard]] u32 size(char symbol) const {
    return symbol <= '9' ? static_cast<u32>(symbol - '0') : sizes_[letter_index(symbol)];
  }

  static std::size_t letter_index(char letter) { return static_cast<std::size_t>(letter - 'A'); }

  u32 allowed_;
  u32 generic_;
  std::array<std::uint8_t, 26> sizes_{};
  const Type* constructible_ = nullptr;
};

}  // namespace

std::optional<Overload> resolve_overload(Types& types, Op op,
                                         std::span<const Type* const> arguments, bool all_constant,
                                         const Type* target) {
  if (std::ranges::find(arguments, nullptr) != arguments.end()) return std::nullopt;
  constexpr u32 concrete_scalars = every_scalar & ~scalars_where(is_abstract);
  u32 allowed = all_constant && is_evaluable(op) ? every_scalar : concrete_scalars;
  if (op == Op::bitcast && arguments.size() == 1) {
    allowed &= bitcast_sources(types, *arguments[0], target);
  }

  for (const Signature& signature : signatures_of(op)) {
    const std::vector<TypePattern>& patterns = signature.parameters;
    if (arguments.size() < signature.required_count || arguments.size() > patterns.size()) continue;
    SignatureMatch match(signature, allowed);
    std::size_t accepted = 0;
    while (accepted < arguments.size() && match.accepts(patterns[accepted], arguments[accepted])) {
      ++accepted;
    }
    if (accepted < arguments.size()) continue;

    Overload overload{.parameters = {arguments.begin(), arguments.end()},
                      .result = match.result(types, signature.result, target)};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      overload.parameters[i] = match.parameter(types, patterns[i], arguments[i]);
    }
    return overload;
  }
  return std::nullopt;
}

std::string describe_overloads(Op op) {
  std::string lines;
  for (const Signature& signature : signatures_of(op)) {
    if (!lines.empty()) lines += '\n';
    lines += fmt::format(fmt::runtime(is_operator(op) ? "operator {} " : "{}"), name_of(op));
    for (const char c : signature.text) {
      const bool is_blank = c == ' ' || c == '\n';
      if (!is_blank || lines.back() != ' ') lines += is_blank ? ' ' : c;
    }
    if (lines.back() == ' ') lines.pop_back();
  }
  return lines;
}

}  // namespace quire::ir
