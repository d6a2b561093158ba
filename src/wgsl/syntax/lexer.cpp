#include "wgsl/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "wgsl/syntax/unicode.hpp"

namespace quire::wgsl::syntax {

namespace {

struct Spelling {
  std::string_view text;
  Token::Kind kind;
  ir::Op op = ir::Op::constant;
};

constexpr auto keywords = [] {
  using enum Token::Kind;
  return std::to_array<Spelling>({
      {"_", underscore},
      {"alias", alias},
      {"break", break_},
      {"case", case_},
      {"const", const_},
      {"const_assert", const_assert},
      {"continue", continue_},
      {"continuing", continuing},
      {"default", default_},
      {"diagnostic", diagnostic},
      {"discard", discard},
      {"else", else_},
      {"enable", enable},
      {"false", false_},
      {"fn", fn},
      {"for", for_},
      {"if", if_},
      {"let", let},
      {"loop", loop},
      {"override", override},
      {"requires", requires_},
      {"return", return_},
      {"struct", struct_},
      {"switch", switch_},
      {"true", true_},
      {"var", var},
      {"while", while_},
  });
}();

/// Each comes before those that it starts with.
constexpr auto symbols = [] {
  using enum Token::Kind;
  using ir::Op;
  return std::to_array<Spelling>({
      {"(", open_parenthesis},
      {")", close_parenthesis},
      {";", semicolon},
      {",", comma},
      {".", dot},
      {"[", open_bracket},
      {"]", close_bracket},
      {"{", open_brace},
      {"}", close_brace},
      {":", colon},
      {"@", at},
      {"==", operator_, Op::equal},
      {"=", assign},
      {"++", step, Op::add},
      {"+=", compound_assign, Op::add},
      {"+", operator_, Op::add},
      {"->", arrow},
      {"--", step, Op::subtract},
      {"-=", compound_assign, Op::subtract},
      {"-", operator_, Op::subtract},
      {"*=", compound_assign, Op::multiply},
      {"*", operator_, Op::multiply},
      {"/=", compound_assign, Op::divide},
      {"/", operator_, Op::divide},
      {"%=", compound_assign, Op::remainder},
      {"%", operator_, Op::remainder},
      {"<<=", compound_assign, Op::shift_left},
      {"<<", operator_, Op::shift_left},
      {"<=", operator_, Op::less_equal},
      {"<", operator_, Op::less},
      {">>=", compound_assign, Op::shift_right},
      {">>", operator_, Op::shift_right},
      {">=", operator_, Op::greater_equal},
      {">", operator_, Op::greater},
      {"&&", short_circuit, Op::bit_and},
      {"&=", compound_assign, Op::bit_and},
      {"&", operator_, Op::bit_and},
      {"||", short_circuit, Op::bit_or},
      {"|=", compound_assign, Op::bit_or},
      {"|", operator_, Op::bit_or},
      {"^=", compound_assign, Op::bit_xor},
      {"^", operator_, Op::bit_xor},
      {"!=", operator_, Op::not_equal},
      {"!", operator_, Op::logical_not},
      {"~", operator_, Op::complement},
  });
}();

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_hex_digit(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::size_t blank_bytes(std::string_view text) {
  if (text[0] == ' ' || text[0] == '\t') return 1;
  if (text[0] > ' ' && is_ascii(text[0])) return 0;
  return text.starts_with("\u200e") || text.starts_with("\u200f") ? 3 : ir::line_break_bytes(text);
}

/// The size of the first character if it has at least this role in a name, or else 0.
std::size_t name_character_bytes(std::string_view text, NameRole least) {
  if (text.empty()) return 0;
  if (is_ascii(text[0])) {
    return is_letter(text[0]) || (is_digit(text[0]) && least == NameRole::continues) ? 1 : 0;
  }
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  char32_t code_point = lead & (0x7fU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    code_point = code_point << 6 | (static_cast<unsigned char>(byte) & 0x3fU);
  }
  return name_role(code_point) >= least ? bytes : 0;
}

std::size_t word_bytes(std::string_view text) {
  std::size_t size = 0;
  for (std::size_t next = name_character_bytes(text, NameRole::starts); next != 0;
       next = name_character_bytes(text.substr(size), NameRole::continues)) {
    size += next;
  }
  return size;
}

/// The size of the number that `text` starts with, or 0 if that is malformed.
std::size_t number_bytes(std::string_view text) {
  std::string_view rest = text;
  const auto skip = [&](std::string_view prefix) {
    const bool found = rest.starts_with(prefix);
    if (found) rest.remove_prefix(prefix.size());
    return found;
  };
  const auto skip_digits = [&](bool (*is_one)(char)) {
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if_not(rest, is_one) - rest.begin());
    rest.remove_prefix(count);
    return count;
  };

  const bool is_hex = skip("0x") || skip("0X");
  std::size_t digits = skip_digits(is_hex ? is_hex_digit : is_digit);
  const bool has_point = skip(".");
  if (has_point) digits += skip_digits(is_hex ? is_hex_digit : is_digit);
  const bool has_exponent = is_hex ? skip("p") || skip("P") : skip("e") || skip("E");
  if (has_exponent && !skip("+")) skip("-");
  if (digits == 0 || (has_exponent && skip_digits(is_digit) == 0)) return 0;

  const bool is_whole = !has_point && !has_exponent;
  if (is_whole && !is_hex && digits > 1 && text[0] == '0') return 0;
  const bool is_integer = is_whole && (skip("i") || skip("u") || skip("li") || skip("lu"));
  if (!is_integer && (has_exponent || !is_hex) && !skip("f") && !skip("h")) skip("lf");
  // The grammar never lets a word follow a number.
  if (name_character_bytes(rest, NameRole::continues) != 0) return 0;
  return text.size() - rest.size();
}

class Lexer {
 public:
  explicit Lexer(const ir::Source& source) : source_(source), rest_(source.text()) {}

  std::vector<Token> run() {
    tokens_.reserve(rest_.size() / 2 + 1);
    while (!rest_.empty()) {
      if (const std::size_t blank = blank_bytes(rest_)) {
        rest_.remove_prefix(blank);
      } else if (is_digit(rest_[0]) ||
                 (rest_[0] == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
        take_number();
      } else if (const std::size_t word = word_bytes(rest_)) {
        take_word(rest_.substr(0, word));
      } else if (rest_.starts_with("//")) {
        while (!rest_.empty() && ir::line_break_bytes(rest_) == 0) rest_.remove_prefix(1);
      } else if (rest_.starts_with("/*")) {
        skip_block_comment();
      } else if (rest_[0] == '"') {
        take_string();
      } else {
        take_symbol();
      }
    }
    tokens_.push_back({.span = next_bytes(1)});
    return std::move(tokens_);
  }

 private:
  using Kind = Token::Kind;

  /// A '<' after a word, which opens a template list if a '>' follows at the same depth.
  struct Candidate {
    std::size_t token;
    u32 depth;
  };

  [[nodiscard]] ir::Span next_bytes(std::size_t bytes) const {
    const auto offset = static_cast<u32>(source_.text().size() - rest_.size());
    return {offset, offset + static_cast<u32>(bytes)};
  }

  void take(const Spelling& spelling) {
    tokens_.push_back({spelling.kind, spelling.op, next_bytes(spelling.text.size())});
    rest_.remove_prefix(spelling.text.size());
  }

  void take_number() {
    const std::size_t bytes = number_bytes(rest_);
    if (bytes == 0) {
      const auto end = std::ranges::find_if_not(
          rest_, [](char c) { return is_letter(c) || is_digit(c) || c == '.'; });
      source_.fail(next_bytes(static_cast<std::size_t>(end - rest_.begin())),
                   "this number is malformed");
    }
    take({rest_.substr(0, bytes), Kind::number});
  }

  void take_string() {
    for (std::size_t at = 1; at < rest_.size() && ir::line_break_bytes(rest_.substr(at)) == 0;
         ++at) {
      if (rest_[at] == '"') return take({rest_.substr(0, at + 1), Kind::string});
      if (rest_.substr(at).starts_with("\\\"") || rest_.substr(at).starts_with("\\\\")) ++at;
    }
    source_.fail(next_bytes(1), "this string is not closed on its line");
  }

  void take_word(std::string_view word) {
    const auto keyword = std::ranges::find_if(
        keywords, [&](const Spelling& one) { return one.text[0] == word[0] && one.text == word; });
    take(keyword != keywords.end() ? *keyword : Spelling{word, Kind::name});
  }

  void skip_block_comment() {
    const ir::Span start = next_bytes(2);
    u32 depth = 0;
    do {
      if (rest_.empty()) source_.fail(start, "this comment is never closed");
      const bool opens = rest_.starts_with("/*");
      const bool closes = rest_.starts_with("*/");
      depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
      rest_.remove_prefix(opens || closes ? 2 : 1);
    } while (depth > 0);
  }

  void take_symbol() {
    if (rest_[0] == '>' && !candidates_.empty() && candidates_.back().depth == depth_) {
      tokens_[candidates_.back().token].kind = Kind::open_template;
      candidates_.pop_back();
      return take({">", Kind::close_template});
    }
    const auto symbol = std::ranges::find_if(symbols, [&](const Spelling& one) {
      return one.text[0] == rest_[0] && rest_.starts_with(one.text);
    });
    if (rest_[0] == '?')
      source_.fail(next_bytes(1), "WGSL has no '?'; use select(no, yes, condition)");
    if (symbol == symbols.end()) source_.fail(next_bytes(1), "WGSL has no use for this character");
    track_candidates(*symbol);
    take(*symbol);
  }

  void track_candidates(const Spelling& symbol) {
    switch (symbol.kind) {
      case Kind::operator_:
        if (symbol.op == ir::Op::less && !tokens_.empty() && tokens_.back().is_word() &&
            !tokens_.back().is(Kind::true_) && !tokens_.back().is(Kind::false_)) {
          candidates_.push_back({tokens_.size(), depth_});
        }
        break;
      case Kind::open_parenthesis:
      case Kind::open_bracket: ++depth_; break;
      case Kind::close_parenthesis:
      case Kind::close_bracket:
      case Kind::short_circuit:
        while (!candidates_.empty() && candidates_.back().depth >= depth_) candidates_.pop_back();
        if (symbol.kind != Kind::short_circuit && depth_ > 0) --depth_;
        break;
      case Kind::assign:
      case Kind::compound_assign:
      case Kind::semicolon:
      case Kind::open_brace:
      case Kind::colon:
        candidates_.clear();
        depth_ = 0;
        break;
      default: break;
    }
  }

  const ir::Source& source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
  std::vector<Candidate> candidates_;
  u32 depth_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const ir::Source& source) { return Lexer(source).run(); }

std::string_view spelling_of(Token::Kind kind) {
  if (kind == Token::Kind::close_template) return ">";
  return std::ranges::find(symbols, kind, &Spelling::kind)->text;
}

}  // namespace quire::wgsl::syntax
