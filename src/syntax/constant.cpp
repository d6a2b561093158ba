#include "syntax/constant.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

#include <quire/element.hpp>

#include "syntax/arithmetic.hpp"
#include "syntax/semantics.hpp"

namespace quire::syntax {

namespace {

using Parts = std::optional<std::vector<Number>>;

/// Larger values are left to the device's compiler.
constexpr u64 most_parts = 256;

Parts slice(const Value& whole, u64 first, u64 count) {
  if (first + count > whole.parts.size()) return std::nullopt;
  const auto begin = whole.parts.begin() + static_cast<std::ptrdiff_t>(first);
  return std::vector(begin, begin + static_cast<std::ptrdiff_t>(count));
}

bool convert_parts(std::vector<Number>& parts, Scalar from, Scalar to) {
  for (Number& part : parts) {
    const std::optional converted = convert(part, from, to);
    if (!converted) return false;
    part = *converted;
  }
  return true;
}

Parts member(const Value& base, const std::string& name) {
  u64 first = 0;
  for (const Type::Member& member : base.type->members) {
    if (member.name == name) return slice(base, first, member.type->scalar_count);
    first += member.type->scalar_count;
  }
  if (!base.type->is(Type::Kind::vector)) return std::nullopt;
  std::vector<Number> parts;
  for (const char letter : name)
    parts.push_back(base.parts[std::string_view("xyzwrgba").find(letter) % 4]);
  return parts;
}

Parts construct(const Type* type, std::vector<Value>& arguments) {
  std::vector<Number> parts;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Scalar to = i < type->members.size() ? type->members[i].type->scalar : type->scalar;
    if (!convert_parts(arguments[i].parts, arguments[i].type->scalar, to)) return std::nullopt;
    parts.insert(parts.end(), arguments[i].parts.begin(), arguments[i].parts.end());
  }
  if (parts.empty()) parts.resize(narrow<std::size_t>(type->scalar_count));
  if (parts.size() == 1 && type->is(Type::Kind::vector)) parts.resize(type->count, parts[0]);
  return parts;
}

/// Between types of one size that are made of 16-bit and 32-bit scalars.
Parts bitcast(const Value& from, const Type* to) {
  std::vector<std::uint16_t> halves;
  for (const Number part : from.parts) {
    const Scalar scalar = from.type->scalar;
    if (scalar == Scalar::f16) {
      halves.push_back(Half(part.real).bits);
      continue;
    }
    const bool wide = scalar == Scalar::f64 || scalar == Scalar::i64 || scalar == Scalar::u64;
    if (wide || scalar == Scalar::boolean || part.integer >> 32 > 0 || part.integer >> 31 < -1) {
      return std::nullopt;
    }
    const u32 bits = is_float(scalar) ? std::bit_cast<u32>(static_cast<float>(part.real))
                                      : static_cast<u32>(part.integer);
    halves.insert(halves.end(),
                  {static_cast<std::uint16_t>(bits), static_cast<std::uint16_t>(bits >> 16)});
  }
  const std::size_t step = to->scalar == Scalar::f16 ? 1 : 2;
  if (2 * halves.size() != to->bytes || to->scalar == Scalar::boolean) return std::nullopt;
  std::vector<Number> parts;
  for (std::size_t i = 0; i < halves.size(); i += step) {
    const u32 bits = halves[i] | u32{halves[i + step - 1]} << 16;
    Number part;
    if (to->scalar == Scalar::f16) part.real = static_cast<float>(std::bit_cast<Half>(halves[i]));
    if (to->scalar == Scalar::f32) part.real = std::bit_cast<float>(bits);
    if (is_integer(to->scalar)) part.integer = bits;
    const std::optional fitted = fit(part, to->scalar);
    if (!fitted) return std::nullopt;
    parts.push_back(*fitted);
  }
  return parts;
}

/// A vector is a row on the left and a column on the right, so this is the dot product too.
Parts matrix_product(const Value& a, const Value& b, Scalar scalar) {
  const std::size_t inner = a.type->count;
  if (inner == 0 || b.parts.size() % inner != 0) return std::nullopt;
  const std::size_t rows = a.parts.size() / inner;
  std::vector<Number> parts(rows * (b.parts.size() / inner));
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (std::size_t k = 0; k < inner; ++k) {
      const auto term = apply(
          "*", scalar, std::array{a.parts[k * rows + i % rows], b.parts[i / rows * inner + k]});
      const auto sum = term ? apply("+", scalar, std::array{parts[i], *term}) : std::nullopt;
      if (!sum) return std::nullopt;
      parts[i] = *sum;
    }
  }
  return parts;
}

Parts cross(const std::vector<Number>& a, const std::vector<Number>& b, Scalar scalar) {
  std::vector<Number> parts;
  for (const auto& [i, j] : {std::pair(1U, 2U), {2U, 0U}, {0U, 1U}}) {
    const auto part = fit({.real = a[i].real * b[j].real - a[j].real * b[i].real}, scalar);
    if (!part) return std::nullopt;
    parts.push_back(*part);
  }
  return parts;
}

/// An operator or a builtin function.
Parts operate(std::string_view name, const Expr& expr, std::vector<Value>& arguments) {
  if (arguments.empty() || !expr.type->is_numeric()) return std::nullopt;
  if (name == "bitcast") return bitcast(arguments[0], expr.type);
  if (name == "all" || name == "any") {
    const auto count = std::ranges::count(arguments[0].parts, 1, &Number::integer);
    const bool holds = name == "any" ? count > 0 : count == std::ssize(arguments[0].parts);
    return std::vector{Number{.integer = holds ? 1 : 0}};
  }

  // A shift's count and a select's condition keep their own types.
  const bool last_differs = name == "<<" || name == ">>" || name == "select";
  const std::span alike = std::span(arguments).first(arguments.size() - (last_differs ? 1 : 0));
  Scalar scalar = expr.type->scalar;
  if (scalar == Scalar::boolean) {
    scalar = std::max(arguments.front().type->scalar, arguments.back().type->scalar);
  }
  for (Value& argument : alike) {
    if (!convert_parts(argument.parts, argument.type->scalar, scalar)) return std::nullopt;
  }
  if (name == "cross") return cross(arguments[0].parts, arguments[1].parts, scalar);
  if (arguments.size() == 2 && (name == "dot" || is_matrix_product(expr))) {
    return matrix_product(arguments[0], arguments[1], scalar);
  }

  std::vector<Number> parts(narrow<std::size_t>(expr.type->scalar_count));
  std::vector<Number> scalars(arguments.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::ranges::transform(arguments, scalars.begin(),
                           [&](const Value& v) { return v.parts[i % v.parts.size()]; });
    const std::optional part = apply(name, scalar, scalars);
    if (!part) return std::nullopt;
    parts[i] = *part;
  }
  return parts;
}

Parts parts_of(const Expr& expr) {
  if (expr.kind == Expr::Kind::literal) {
    const std::optional literal = read_literal(expr.text);
    return literal ? Parts({literal->second}) : std::nullopt;
  }
  if (expr.kind == Expr::Kind::name) {
    return expr.symbol != nullptr && expr.symbol->value ? Parts(expr.symbol->value->parts)
                                                        : std::nullopt;
  }
  std::vector<Value> arguments;
  for (const Expr& operand :
       std::span(expr.operands).subspan(expr.kind == Expr::Kind::call ? 1 : 0)) {
    std::optional value = evaluate(operand);
    if (!value) return std::nullopt;
    arguments.push_back(std::move(*value));
  }
  if (expr.kind == Expr::Kind::member) return member(arguments[0], expr.text);
  if (expr.kind == Expr::Kind::index) {
    const u64 count = expr.type->scalar_count;
    return slice(arguments[0], static_cast<u32>(arguments[1].parts[0].integer) * count, count);
  }
  if (expr.kind != Expr::Kind::call) return operate(expr.text, expr, arguments);
  if (expr.operands[0].type != nullptr) return construct(expr.type, arguments);
  return operate(expr.builtin(), expr, arguments);
}

std::string spell(Number number, Scalar scalar) {
  constexpr std::array suffixes{"", "", "", "i", "u", "li", "lu", "h", "f", "lf"};
  const char* suffix = suffixes[static_cast<std::size_t>(scalar)];
  if (scalar == Scalar::boolean) return number.integer != 0 ? "true" : "false";
  if (is_float(scalar)) return fmt::format("{:#}{}", number.real, suffix);
  if (scalar == Scalar::u64) return fmt::format("{}lu", static_cast<u64>(number.integer));
  // The literal would be out of range before it is negated.
  if (scalar == Scalar::i32 && number.integer == INT32_MIN) return "(-2147483647i - 1i)";
  return fmt::format("{}{}", number.integer, suffix);
}

}  // namespace

std::optional<std::pair<Scalar, Number>> read_literal(std::string_view text) {
  if (text == "true" || text == "false") {
    return std::pair(Scalar::boolean, Number{.integer = text == "true" ? 1 : 0});
  }
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const bool real = text.find_first_of(hex ? ".pP" : ".eE") != std::string_view::npos;
  const bool f_is_digit = hex && text.find_first_of("pP") == std::string_view::npos;
  constexpr std::array<std::pair<std::string_view, Scalar>, 7> suffixes{{{"li", Scalar::i64},
                                                                         {"lu", Scalar::u64},
                                                                         {"lf", Scalar::f64},
                                                                         {"i", Scalar::i32},
                                                                         {"u", Scalar::u32},
                                                                         {"f", Scalar::f32},
                                                                         {"h", Scalar::f16}}};
  Scalar scalar = real ? Scalar::abstract_float : Scalar::abstract_int;
  for (const auto& [suffix, type] : suffixes) {
    if (!text.ends_with(suffix) || (is_float(type) ? f_is_digit : real)) continue;
    text.remove_suffix(suffix.size());
    scalar = type;
    break;
  }
  if (!hex && !real && text.size() > 1 && text[0] == '0') return std::nullopt;

  if (is_float(scalar)) {
    static const locale_t plain = newlocale(LC_NUMERIC_MASK, "C", nullptr);
    const std::string digits(text);
    char* end = nullptr;
    const std::optional fitted = fit({.real = strtod_l(digits.c_str(), &end, plain)}, scalar);
    if (*end != '\0' || !fitted) return std::nullopt;
    return std::pair(scalar, *fitted);
  }
  u64 value = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value, hex ? 16 : 10);
  const int bits =
      (scalar == Scalar::i32 || scalar == Scalar::u32 ? 32 : 64) - (is_unsigned(scalar) ? 0 : 1);
  if (end != text.data() + text.size() || error != std::errc{} ||
      std::cmp_greater(std::bit_width(value), bits))
    return std::nullopt;
  return std::pair(scalar, Number{.integer = static_cast<i64>(value)});
}

std::optional<Value> evaluate(const Expr& expr) {
  if (expr.stage == Stage::runtime || expr.type == nullptr) return std::nullopt;
  const u64 count = expr.type->scalar_count;
  if (count == 0 || count > most_parts) return std::nullopt;
  Parts parts = parts_of(expr);
  if (!parts || parts->size() != count) return std::nullopt;
  return Value{expr.type, std::move(*parts)};
}

std::optional<i64> evaluate_integer(const Expr& expr) {
  const std::optional value = evaluate(expr);
  if (!value || !value->type->is(Type::Kind::scalar) || !is_integer(value->type->scalar)) {
    return std::nullopt;
  }
  return value->parts[0].integer;
}

std::optional<Number> convert(Number number, Scalar from, Scalar to) {
  if (from == to) return number;
  const double real = is_float(from)        ? number.real
                      : from == Scalar::u64 ? static_cast<double>(static_cast<u64>(number.integer))
                                            : static_cast<double>(number.integer);
  if (to == Scalar::boolean) return Number{.integer = real != 0 ? 1 : 0};
  if (is_float(to)) return fit({.real = real}, to);
  if (!is_float(from)) return fit(number, to);
  // Compilers differ on how a float that does not fit is clamped.
  const double most = to == Scalar::i32 ? 0x1p31 : to == Scalar::u32 ? 0x1p32 : 0x1p63;
  if (real >= most || real <= (is_unsigned(to) ? -1 : -most)) return std::nullopt;
  return Number{.integer = static_cast<i64>(real)};
}

std::optional<Value> convert(const Value& value, const Type* to) {
  Value converted{to, value.parts};
  if (converted.parts.size() != to->scalar_count ||
      !convert_parts(converted.parts, value.type->scalar, to->scalar)) {
    return std::nullopt;
  }
  return converted;
}

std::string spell(const Value& value) {
  const Type& type = *value.type;
  if (type.is(Type::Kind::scalar)) return spell(value.parts[0], type.scalar);
  std::string text = type.name.substr(0, type.name.find('<'));
  for (const Number& part : value.parts) {
    text += (&part == value.parts.data() ? "(" : ", ") + spell(part, type.scalar);
  }
  return text + ")";
}

}  // namespace quire::syntax
