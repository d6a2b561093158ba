#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "wgsl/constants/value.hpp"

namespace quire::wgsl {

namespace constants {

namespace {

struct Numeral {
  std::string_view text;
  bool is_hex = false;
  /// The digits before and after the point.
  std::string_view whole{};
  std::string_view fraction{};
  i64 exponent = 0;
  Scalar scalar = Scalar::abstract_int;
};

[[noreturn]] void malformed(std::string_view text) { undefined("'{}' is not a number", text); }

bool take_one_of(std::string_view& rest, std::string_view characters) {
  if (rest.empty() || characters.find(rest.front()) == std::string_view::npos) return false;
  rest.remove_prefix(1);
  return true;
}

std::string_view take_digits(std::string_view& rest, bool is_hex) {
  const std::string_view digits =
      rest.substr(0, rest.find_first_not_of(is_hex ? "0123456789abcdefABCDEF" : "0123456789"));
  rest.remove_prefix(digits.size());
  return digits;
}

std::optional<i64> take_exponent(std::string_view& rest) {
  const bool is_negative = rest.starts_with('-');
  take_one_of(rest, "+-");
  const std::string_view digits = take_digits(rest, false);
  if (digits.empty()) return std::nullopt;
  // No source has enough digits to make up for an exponent of this size.
  constexpr i64 most = i64{1} << 40;
  i64 exponent = 0;
  for (const char digit : digits) exponent = std::min(exponent * 10 + (digit - '0'), most);
  return is_negative ? -exponent : exponent;
}

std::optional<Scalar> scalar_with_suffix(std::string_view suffix) {
  using Suffix = std::pair<std::string_view, Scalar>;
  static constexpr std::array suffixes{Suffix{"i", Scalar::i32},  Suffix{"u", Scalar::u32},
                                       Suffix{"f", Scalar::f32},  Suffix{"h", Scalar::f16},
                                       Suffix{"li", Scalar::i64}, Suffix{"lu", Scalar::u64},
                                       Suffix{"lf", Scalar::f64}};
  const auto found = std::ranges::find(suffixes, suffix, &Suffix::first);
  return found == suffixes.end() ? std::nullopt : std::optional(found->second);
}

Numeral scan_numeral(std::string_view text) {
  Numeral numeral{.text = text, .is_hex = text.starts_with("0x") || text.starts_with("0X")};
  std::string_view rest = text.substr(numeral.is_hex ? 2 : 0);
  numeral.whole = take_digits(rest, numeral.is_hex);
  const bool has_point = take_one_of(rest, ".");
  if (has_point) numeral.fraction = take_digits(rest, numeral.is_hex);
  if (numeral.whole.empty() && numeral.fraction.empty()) malformed(text);

  const bool has_exponent = take_one_of(rest, numeral.is_hex ? "pP" : "eE");
  const std::optional<i64> exponent = has_exponent ? take_exponent(rest) : 0;
  if (!exponent) malformed(text);
  numeral.exponent = *exponent;

  if (has_point || has_exponent) {
    numeral.scalar = Scalar::abstract_float;
  } else if (!numeral.is_hex && numeral.whole.size() > 1 && numeral.whole.front() == '0') {
    undefined("'{}' must not begin with 0", text);
  }
  if (rest.empty()) return numeral;

  const std::optional scalar = scalar_with_suffix(rest);
  if (!scalar) malformed(text);
  const bool may_be_float = has_exponent || !numeral.is_hex;
  if (is_float(*scalar) ? !may_be_float : is_float(numeral.scalar)) malformed(text);
  numeral.scalar = *scalar;
  return numeral;
}

ir::Number integer_of(const Numeral& numeral) {
  u64 value = 0;
  const char* first = std::to_address(numeral.whole.begin());
  const std::from_chars_result read =
      std::from_chars(first, first + numeral.whole.size(), value, numeral.is_hex ? 16 : 10);
  if (read.ec != std::errc{} || value > largest_integer(numeral.scalar)) {
    does_not_fit(numeral.text, numeral.scalar);
  }
  return {.integer = static_cast<i64>(value)};
}

std::string_view without_outer_zeros(std::string_view digits) {
  const std::size_t first = digits.find_first_not_of('0');
  if (first == std::string_view::npos) return {};
  return digits.substr(first, digits.find_last_not_of('0') + 1 - first);
}

/// If `nearest` is halfway between two f16s, only the digits can say which is closer.
double nearest_f16(double nearest, std::string_view digits) {
  const double below = rounded(std::nextafter(nearest, 0), Scalar::f16);
  const double above = rounded(std::nextafter(nearest, HUGE_VAL), Scalar::f16);
  if (below == above || nearest != (below + above) / 2) return rounded(nearest, Scalar::f16);
  std::string halfway = fmt::format("{:.25f}", nearest);
  std::erase(halfway, '.');
  const int order = without_outer_zeros(digits).compare(without_outer_zeros(halfway));
  return order < 0 ? below : order > 0 ? above : rounded(nearest, Scalar::f16);
}

ir::Number float_of(const Numeral& numeral) {
  // The point is all that a locale could change, so the C library is given none.
  const std::string digits = std::string(numeral.whole).append(numeral.fraction);
  const i64 places = std::ssize(numeral.fraction);
  const std::string plain = numeral.is_hex
                                ? fmt::format("0x{}p{}", digits, numeral.exponent - 4 * places)
                                : fmt::format("{}e{}", digits, numeral.exponent - places);
  const double nearest = std::strtod(plain.c_str(), nullptr);
  double real = nearest;
  if (numeral.scalar == Scalar::f32) real = std::strtof(plain.c_str(), nullptr);
  if (numeral.scalar == Scalar::f16) real = nearest_f16(nearest, digits);
  if (!std::isfinite(real)) does_not_fit(numeral.text, numeral.scalar);

  if (numeral.is_hex && bits_in(numeral.scalar) < 64) {
    constexpr std::size_t digits_in_a_double = 13;
    const std::size_t count = without_outer_zeros(digits).size();
    if (real != nearest || count > digits_in_a_double || (real == 0 && count > 0)) {
      undefined("{} is not exactly an f{}", numeral.text, bits_in(numeral.scalar));
    }
  }
  return {.real = real};
}

}  // namespace

}  // namespace constants

ir::Constant read_literal(const ir::Types& types, std::string_view text) {
  const constants::Numeral numeral = constants::scan_numeral(text);
  const ir::Number number =
      is_float(numeral.scalar) ? constants::float_of(numeral) : constants::integer_of(numeral);
  return {types.scalar(numeral.scalar), {number}};
}

}  // namespace quire::wgsl
