#pragma once

#include <vector>

#include "wgsl/syntax/lexer.hpp"
#include "wgsl/syntax/tree.hpp"

namespace quire::wgsl::syntax {

/// A cursor over tokens, and the part of the grammar that makes expressions.
class ExpressionParser {
 protected:
  using Kind = Token::Kind;

  explicit ExpressionParser(const ir::Source& source);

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
  [[nodiscard]] bool at(Kind kind) const { return peek().is(kind); }
  Token advance();
  bool accept(Kind kind);
  void expect(Kind kind);
  [[noreturn]] void expected(std::string_view what) const;
  /// From the start of `first` to the end of the last token taken.
  [[nodiscard]] ir::Span span_from(ir::Span first) const { return {first.begin, taken_end_}; }
  [[nodiscard]] const ir::Source& source() const { return source_; }

  /// Items with commas between them, and maybe after them, up to and including `close`.
  void list(Kind close, auto&& item) {
    while (!accept(close)) {
      item();
      end_item(close);
    }
  }

  Expression expression();
  Expression unary();
  /// A name alone.
  Expression identifier();
  /// A name with its template list, if it has one.
  Expression name();
  /// Adds the list's items, if one comes next, to the operands of `name`.
  void template_list(Expression& name);

 private:
  enum class Level : std::uint8_t { product, sum, shift, comparison, bitwise, none };

  void end_item(Kind close);
  /// That of the binary operator that comes next.
  [[nodiscard]] Level next_level() const;
  /// Of `--` and `&&`, which are two operators where the grammar has no use for one, it takes half.
  ir::Op take_operator();
  /// Continues `left`, a unary expression that starts at `first`, with the operators up to `level`.
  void continue_to(Level level, ir::Span first, Expression& left);
  Expression operand(Level level);
  Expression primary();
  /// Makes `left` the first operand of a new node.
  void extend(Expression& left, Expression::Kind kind);
  /// Takes a binary operator and its right operand.
  void join(Expression& left, ir::Span first, auto&& parse_right);
  /// Parses one more operand of `parent`.
  void adopt(Expression& parent, auto&& parse_operand);

  const ir::Source& source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  u32 taken_end_ = 0;
  u32 nesting_ = 0;
  /// Of the tree that was parsed last. Chains make it tall without any nesting.
  u32 height_ = 0;
};

}  // namespace quire::wgsl::syntax
