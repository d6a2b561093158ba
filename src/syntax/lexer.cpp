#include "syntax/lexer.hpp"

#include <algorithm>
#include <array>

namespace quire::syntax {

namespace {

using namespace std::string_view_literals;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

std::size_t blank_bytes(std::string_view text) {
  if (text[0] == ' ' || text[0] == '\t') return 1;
  if (text[0] > ' ' && is_ascii(text[0])) return 0;
  return text.starts_with("\u200e") || text.starts_with("\u200f") ? 3 : line_break_bytes(text);
}

/// Any character past ASCII counts as a letter. The device's compiler has the Unicode tables, and
/// sees every name.
std::size_t word_bytes(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && (is_letter(text[size]) || is_digit(text[size]) ||
                                (!is_ascii(text[size]) && blank_bytes(text.substr(size)) == 0))) {
    ++size;
  }
  return size;
}

/// All that could belong to a number. Whether it is one is decided when it is given a value.
std::size_t number_bytes(std::string_view text) {
  const std::string_view exponent = text.starts_with("0x") || text.starts_with("0X") ? "pP" : "eE";
  std::size_t size = 1;
  for (; size < text.size(); ++size) {
    const char c = text[size];
    const bool sign = (c == '+' || c == '-') && exponent.find(text[size - 1]) != std::string::npos;
    if (!is_letter(c) && !is_digit(c) && c != '.' && !sign) break;
  }
  return size;
}

std::size_t symbol_bytes(std::string_view text) {
  constexpr std::array pairs{"<<"sv, ">>"sv, "<="sv, ">="sv, "=="sv, "!="sv, "&&"sv,
                             "||"sv, "++"sv, "--"sv, "->"sv, "+="sv, "-="sv, "*="sv,
                             "/="sv, "%="sv, "&="sv, "|="sv, "^="sv};
  if ("(){}[],;:.@~"sv.find(text[0]) != std::string::npos) return 1;
  if (text.starts_with("<<=") || text.starts_with(">>=")) return 3;
  if (std::ranges::find(pairs, text.substr(0, 2)) != pairs.end()) return 2;
  return "<>=!&|^+-*/%"sv.find(text[0]) != std::string::npos ? 1 : 0;
}

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), rest_(source.text()) {}

  std::vector<Token> run() {
    tokens_.reserve(rest_.size() / 3 + 1);
    while (!rest_.empty()) {
      if (const std::size_t blank = blank_bytes(rest_)) {
        rest_.remove_prefix(blank);
      } else if (rest_.starts_with("//")) {
        while (!rest_.empty() && line_break_bytes(rest_) == 0) rest_.remove_prefix(1);
      } else if (rest_.starts_with("/*")) {
        skip_block_comment();
      } else if (is_digit(rest_[0]) ||
                 (rest_[0] == '.' && rest_.size() > 1 && is_digit(rest_[1]))) {
        take(Token::Kind::number, number_bytes(rest_));
      } else if (const std::size_t word = word_bytes(rest_)) {
        take(Token::Kind::word, word);
      } else {
        take_symbol();
      }
    }
    tokens_.push_back({Token::Kind::end, "", {offset(), offset() + 1}});
    return std::move(tokens_);
  }

 private:
  /// A '<' after a name, which opens a template list if a '>' follows at the same depth.
  struct Candidate {
    std::size_t token;
    u32 depth;
  };

  [[nodiscard]] u32 offset() const {
    return static_cast<u32>(source_.text().size() - rest_.size());
  }

  void take(Token::Kind kind, std::size_t bytes) {
    tokens_.push_back(
        {kind, rest_.substr(0, bytes), {offset(), offset() + static_cast<u32>(bytes)}});
    rest_.remove_prefix(bytes);
  }

  void skip_block_comment() {
    const u32 start = offset();
    u32 depth = 0;
    do {
      if (rest_.empty()) source_.fail({start, start + 2}, "this comment is never closed");
      const bool opens = rest_.starts_with("/*");
      const bool closes = rest_.starts_with("*/");
      depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
      rest_.remove_prefix(opens || closes ? 2 : 1);
    } while (depth > 0);
  }

  void take_symbol() {
    if (rest_[0] == '>' && !candidates_.empty() && candidates_.back().depth == depth_) {
      tokens_[candidates_.back().token].kind = Token::Kind::template_open;
      candidates_.pop_back();
      take(Token::Kind::template_close, 1);
      return;
    }
    const std::size_t bytes = symbol_bytes(rest_);
    if (bytes == 0) source_.fail({offset(), offset() + 1}, "WGSL has no use for this character");
    track_candidates(rest_.substr(0, bytes));
    take(Token::Kind::symbol, bytes);
  }

  void track_candidates(std::string_view symbol) {
    const bool closes = symbol == ")" || symbol == "]";
    const bool assigns = symbol.ends_with('=') && symbol != "==" && symbol != "!=" &&
                         symbol != "<=" && symbol != ">=";
    if (symbol == "<" && !tokens_.empty() && tokens_.back().kind == Token::Kind::word) {
      candidates_.push_back({tokens_.size(), depth_});
    } else if (symbol == "(" || symbol == "[") {
      ++depth_;
    } else if (closes || symbol == "&&" || symbol == "||") {
      while (!candidates_.empty() && candidates_.back().depth >= depth_) candidates_.pop_back();
      if (closes && depth_ > 0) --depth_;
    } else if (assigns || symbol == ";" || symbol == "{" || symbol == ":") {
      candidates_.clear();
      depth_ = 0;
    }
  }

  const Source& source_;
  std::string_view rest_;
  std::vector<Token> tokens_;
  std::vector<Candidate> candidates_;
  u32 depth_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const Source& source) { return Lexer(source).run(); }

bool is_keyword(std::string_view word) {
  constexpr std::array keywords{
      "_"sv,        "alias"sv,      "break"sv,    "case"sv,       "const"sv,   "const_assert"sv,
      "continue"sv, "continuing"sv, "default"sv,  "diagnostic"sv, "discard"sv, "else"sv,
      "enable"sv,   "false"sv,      "fn"sv,       "for"sv,        "if"sv,      "let"sv,
      "loop"sv,     "override"sv,   "requires"sv, "return"sv,     "struct"sv,  "switch"sv,
      "true"sv,     "var"sv,        "while"sv};
  return std::ranges::any_of(
      keywords, [&](std::string_view keyword) { return keyword[0] == word[0] && keyword == word; });
}

}  // namespace quire::syntax
