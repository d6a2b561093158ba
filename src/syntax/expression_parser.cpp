#include "syntax/expression_parser.hpp"

#include <algorithm>

namespace quire::syntax {

namespace {

/// The first character settles most comparisons.
bool is_one_of(const Token& token, std::initializer_list<std::string_view> symbols) {
  return token.kind == Token::Kind::symbol &&
         std::ranges::any_of(symbols, [&](std::string_view symbol) {
           return symbol[0] == token.text[0] && symbol == token.text;
         });
}

}  // namespace

ExpressionParser::ExpressionParser(const Source& source, bool authored)
    : source_(source), authored_(authored), tokens_(tokenize(source)) {}

ExpressionParser::Nested::Nested(ExpressionParser& parser) : parser_(parser) {
  if (++parser.nesting_ > limit::nesting) {
    parser.source_.fail(parser.peek().span, "nested deeper than the limit of {}", limit::nesting);
  }
}

const Token& ExpressionParser::advance() {
  const Token& token = peek();
  if (token.kind != Token::Kind::end) ++next_;
  return token;
}

bool ExpressionParser::accept(std::string_view text) {
  if (peek().text != text) return false;
  advance();
  return true;
}

void ExpressionParser::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("'{}'", text));
}

void ExpressionParser::expected(std::string_view what) const {
  if (peek().kind == Token::Kind::end) {
    source_.fail(peek().span, "expected {}, but the source ends here", what);
  }
  source_.fail(peek().span, "expected {}, found '{:.60}'", what, peek().text);
}

const Token& ExpressionParser::identifier() {
  if (peek().kind != Token::Kind::word || is_keyword(peek().text)) expected("a name");
  if (authored_ && peek().text.size() > limit::name_bytes) {
    source_.fail(peek().span, "this name is over the limit of {} bytes", limit::name_bytes);
  }
  return advance();
}

Span ExpressionParser::span_from(const Token& first) const {
  return authored_ ? Span{first.span.begin, tokens_[next_ - 1].span.end} : Span{};
}

void ExpressionParser::adopt(Expr& parent, auto&& parse_operand) {
  const u32 height = height_;
  parent.operands.push_back(parse_operand());
  height_ = std::max(height, height_ + 1);
}

void ExpressionParser::extend(Expr& left, Expr::Kind kind, const Token& first, auto&& finish) {
  if (++height_ > limit::chain) {
    source_.fail(peek().span, "this expression chains more operations than the limit of {}",
                 limit::chain);
  }
  Expr node{.kind = kind};
  node.operands.reserve(2);
  node.operands.push_back(std::move(left));
  left = std::move(node);
  finish();
  left.span = span_from(first);
}

void ExpressionParser::join(Expr& left, const Token& first, auto&& parse_right) {
  extend(left, Expr::Kind::binary, first, [&] {
    left.text = advance().text;
    adopt(left, parse_right);
  });
}

Expr ExpressionParser::expression() {
  const Nested nested(*this);
  const Token& first = peek();
  Expr left = unary();
  if (is_one_of(peek(), {"&", "|", "^"})) {
    for (const std::string_view op = peek().text; peek().text == op;) {
      join(left, first, [&] { return unary(); });
    }
  } else {
    left = operand(Level::comparison, first, std::move(left));
    for (const std::string_view op = peek().text;
         (op == "&&" || op == "||") && peek().text == op;) {
      join(left, first, [&] { return operand(Level::comparison); });
    }
  }
  if (is_one_of(peek(), {"&", "|", "^", "&&", "||"}) || at_operator(Level::product) ||
      at_operator(Level::sum) || at_operator(Level::shift) || at_operator(Level::comparison)) {
    source_.fail(peek().span, "WGSL needs parentheses to mix '{}' with '{}'", left.text,
                 peek().text);
  }
  return left;
}

bool ExpressionParser::at_operator(Level level) const {
  switch (level) {
    case Level::product: return is_one_of(peek(), {"*", "/", "%"});
    case Level::sum: return is_one_of(peek(), {"+", "-"});
    case Level::shift: return is_one_of(peek(), {"<<", ">>"});
    case Level::comparison: return is_one_of(peek(), {"<", ">", "<=", ">=", "==", "!="});
  }
  return false;
}

Expr ExpressionParser::operand(Level level) {
  const Token& first = peek();
  return operand(level, first, unary());
}

Expr ExpressionParser::operand(Level level, const Token& first, Expr left) {
  if (level >= Level::shift && at_operator(Level::shift)) {
    join(left, first, [&] { return unary(); });
  } else {
    while (at_operator(Level::product)) join(left, first, [&] { return unary(); });
    while (level >= Level::sum && at_operator(Level::sum)) {
      join(left, first, [&] { return operand(Level::product); });
    }
  }
  if (level == Level::comparison && at_operator(Level::comparison)) {
    join(left, first, [&] { return operand(Level::shift); });
  }
  return left;
}

Expr ExpressionParser::unary() {
  const Token& first = peek();
  if (is_one_of(first, {"-", "!", "~", "*", "&"})) {
    const Nested nested(*this);
    Expr node{.kind = Expr::Kind::unary, .text = std::string(advance().text)};
    height_ = 0;
    adopt(node, [&] { return unary(); });
    node.span = span_from(first);
    return node;
  }
  Expr base = primary();
  while (is_one_of(peek(), {"[", "."})) {
    if (advance().text == ".") {
      extend(base, Expr::Kind::member, first, [&] { base.text = identifier().text; });
    } else {
      extend(base, Expr::Kind::index, first, [&] {
        adopt(base, [&] { return expression(); });
        expect("]");
      });
    }
  }
  return base;
}

Expr ExpressionParser::primary() {
  const Token& first = peek();
  if (first.kind == Token::Kind::number || first.text == "true" || first.text == "false") {
    advance();
    height_ = 1;
    return {.kind = Expr::Kind::literal, .span = span_from(first), .text = std::string(first.text)};
  }
  if (accept("(")) {
    Expr inner = expression();
    expect(")");
    return inner;
  }
  if (first.kind != Token::Kind::word || is_keyword(first.text)) expected("an expression");
  Expr result = name();
  if (accept("(")) {
    extend(result, Expr::Kind::call, first,
           [&] { list(")", [&] { adopt(result, [&] { return expression(); }); }); });
  }
  return result;
}

Expr ExpressionParser::name() {
  const Token& first = identifier();
  Expr result{.kind = Expr::Kind::name, .text = std::string(first.text)};
  template_list(result);
  result.span = span_from(first);
  return result;
}

void ExpressionParser::template_list(Expr& name) {
  height_ = 1;
  if (peek().kind != Token::Kind::template_open) return;
  advance();
  if (peek().text == ">") expected("a template argument");
  list(">", [&] { adopt(name, [&] { return expression(); }); });
}

}  // namespace quire::syntax
