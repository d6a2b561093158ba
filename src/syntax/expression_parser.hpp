#pragma once

#include <string_view>
#include <vector>

#include "syntax/ast.hpp"
#include "syntax/lexer.hpp"

namespace quire::syntax {

/// A cursor over tokens, and the part of the grammar that makes expressions.
class ExpressionParser {
 public:
  /// Nodes get spans only if the source is the author's.
  ExpressionParser(const Source& source, bool authored);

  Expr expression();

 protected:
  /// Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(ExpressionParser& parser);
    ~Nested() { --parser_.nesting_; }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;

   private:
    ExpressionParser& parser_;
  };

  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  const Token& advance();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void expected(std::string_view what) const;
  const Token& identifier();
  /// From `first` to the last token taken.
  [[nodiscard]] Span span_from(const Token& first) const;
  [[nodiscard]] const Source& source() const { return source_; }

  /// Items with commas between them, and maybe after them, up to and including `close`.
  void list(std::string_view close, auto&& item) {
    while (!accept(close)) {
      item();
      if (peek().text != close && !accept(",")) expected(fmt::format("',' or '{}'", close));
    }
  }

  Expr unary();
  /// A name with its template list, if it has one.
  Expr name();
  /// Adds the list's items, if one comes next, to the operands of `name`.
  void template_list(Expr& name);

 private:
  enum class Level : std::uint8_t { product, sum, shift, comparison };

  [[nodiscard]] bool at_operator(Level level) const;
  /// Continues from `left`, a unary expression, with the operators up to `level`.
  Expr operand(Level level, const Token& first, Expr left);
  Expr operand(Level level);
  Expr primary();
  /// Makes `left` the first operand of a new node, and parses the rest of that with `finish`.
  void extend(Expr& left, Expr::Kind kind, const Token& first, auto&& finish);
  void join(Expr& left, const Token& first, auto&& parse_right);
  /// Parses one more operand of `parent`.
  void adopt(Expr& parent, auto&& parse_operand);

  const Source& source_;
  bool authored_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  u32 nesting_ = 0;
  /// Of the tree that was parsed last. Chains make it tall without any nesting.
  u32 height_ = 0;
};

}  // namespace quire::syntax
