#include "wgsl/syntax/expression_parser.hpp"

#include <algorithm>

namespace quire::wgsl::syntax {

using ir::Op;

ExpressionParser::ExpressionParser(const ir::Source& source)
    : source_(source), tokens_(tokenize(source)) {}

ExpressionParser::Nested::Nested(ExpressionParser& parser) : parser_(parser) {
  if (++parser.nesting_ > ir::limit::nesting) {
    parser.source_.fail(parser.peek().span, "nested deeper than the limit of {}",
                        ir::limit::nesting);
  }
}

Token ExpressionParser::advance() {
  const Token token = peek();
  if (!token.is(Kind::end)) ++next_;
  taken_end_ = token.span.end;
  return token;
}

bool ExpressionParser::accept(Kind kind) {
  if (!at(kind)) return false;
  advance();
  return true;
}

void ExpressionParser::expect(Kind kind) {
  if (accept(kind)) return;
  // What was found instead is often on a later line, which is not where the mistake is.
  if (kind == Kind::semicolon) source_.fail({taken_end_, taken_end_ + 1}, "expected ';'");
  expected(fmt::format("'{}'", spelling_of(kind)));
}

void ExpressionParser::expected(std::string_view what) const {
  if (at(Kind::end)) source_.fail(peek().span, "expected {}, but the source ends here", what);
  source_.fail(peek().span, "expected {}, found '{:.60}'", what, source_.text(peek().span));
}

void ExpressionParser::end_item(Kind close) {
  if (at(close) || accept(Kind::comma)) return;
  if (close == Kind::semicolon) expect(close);
  expected(fmt::format("',' or '{}'", spelling_of(close)));
}

ExpressionParser::Level ExpressionParser::next_level() const {
  const Op op = peek().op;
  if (at(Kind::step) && op == Op::subtract) return Level::sum;
  if (!at(Kind::operator_) || op < Op::add) return Level::none;
  if (op <= Op::subtract) return Level::sum;
  if (op <= Op::remainder) return Level::product;
  if (op <= Op::bit_xor) return Level::bitwise;
  return is_comparison(op) ? Level::comparison : Level::shift;
}

Op ExpressionParser::take_operator() {
  if (at(Kind::operator_)) return advance().op;
  Token& pair = tokens_[next_];
  pair.kind = Kind::operator_;
  taken_end_ = ++pair.span.begin;
  return pair.op;
}

void ExpressionParser::adopt(Expression& parent, auto&& parse_operand) {
  const u32 height = height_;
  parent.operands.push_back(parse_operand());
  height_ = std::max(height, height_ + 1);
}

void ExpressionParser::extend(Expression& left, Expression::Kind kind) {
  if (++height_ > ir::limit::chain) {
    source_.fail(peek().span, "this expression chains more operations than the limit of {}",
                 ir::limit::chain);
  }
  Expression node{.kind = kind};
  node.operands.reserve(2);
  node.operands.push_back(std::move(left));
  left = std::move(node);
}

void ExpressionParser::join(Expression& left, ir::Span first, auto&& parse_right) {
  const bool short_circuits = at(Kind::short_circuit);
  extend(left, short_circuits ? Expression::Kind::short_circuit : Expression::Kind::operator_);
  left.op = short_circuits ? advance().op : take_operator();
  adopt(left, parse_right);
  left.span = span_from(first);
}

Expression ExpressionParser::expression() {
  const Nested nested(*this);
  const ir::Span first = peek().span;
  Expression left = unary();
  if (next_level() == Level::bitwise) {
    for (const Op op = peek().op; peek().is(op);) join(left, first, [&] { return unary(); });
  } else {
    continue_to(Level::comparison, first, left);
    for (const Op op = peek().op; at(Kind::short_circuit) && peek().op == op;) {
      join(left, first, [&] { return operand(Level::comparison); });
    }
  }
  if (at(Kind::short_circuit) || next_level() != Level::none) {
    const std::string_view last = name_of(left.op);
    source_.fail(peek().span, "WGSL needs parentheses to mix '{}{}' with '{}'", last,
                 left.is(Expression::Kind::short_circuit) ? last : "", source_.text(peek().span));
  }
  return left;
}

Expression ExpressionParser::operand(Level level) {
  const ir::Span first = peek().span;
  Expression left = unary();
  continue_to(level, first, left);
  return left;
}

void ExpressionParser::continue_to(Level level, ir::Span first, Expression& left) {
  if (level >= Level::shift && next_level() == Level::shift) {
    join(left, first, [&] { return unary(); });
  } else {
    while (next_level() == Level::product) join(left, first, [&] { return unary(); });
    while (level >= Level::sum && next_level() == Level::sum) {
      join(left, first, [&] { return operand(Level::product); });
    }
  }
  if (level == Level::comparison && next_level() == Level::comparison) {
    join(left, first, [&] { return operand(Level::shift); });
  }
}

Expression ExpressionParser::unary() {
  const Token first = peek();
  const bool is_prefix = first.kind >= Kind::operator_ && !first.is(Kind::compound_assign) &&
                         (first.op == Op::subtract || first.op == Op::multiply ||
                          first.op == Op::bit_and || first.op < Op::add);
  if (is_prefix) {
    const Nested nested(*this);
    const Op op = take_operator();
    Expression node{.kind = op == Op::multiply  ? Expression::Kind::indirection
                            : op == Op::bit_and ? Expression::Kind::address_of
                                                : Expression::Kind::operator_,
                    .op = op == Op::subtract ? Op::negate : op};
    height_ = 0;
    adopt(node, [&] { return unary(); });
    node.span = span_from(first.span);
    return node;
  }
  Expression base = primary();
  while (at(Kind::open_bracket) || at(Kind::dot)) {
    if (advance().is(Kind::dot)) {
      extend(base, Expression::Kind::member);
      base.text = identifier().text;
    } else {
      extend(base, Expression::Kind::element);
      adopt(base, [&] { return expression(); });
      expect(Kind::close_bracket);
    }
    base.span = span_from(first.span);
  }
  return base;
}

Expression ExpressionParser::primary() {
  const Token first = peek();
  if (accept(Kind::number) || accept(Kind::string) || accept(Kind::true_) || accept(Kind::false_)) {
    height_ = 1;
    return {.kind = first.is(Kind::number)   ? Expression::Kind::number
                    : first.is(Kind::string) ? Expression::Kind::string
                    : first.is(Kind::true_)  ? Expression::Kind::true_
                                             : Expression::Kind::false_,
            .span = first.span,
            .text = source_.text(first.span)};
  }
  if (accept(Kind::open_parenthesis)) {
    Expression inner = expression();
    expect(Kind::close_parenthesis);
    return inner;
  }
  if (!at(Kind::name)) expected("an expression");
  Expression result = name();
  if (accept(Kind::open_parenthesis)) {
    extend(result, Expression::Kind::call);
    list(Kind::close_parenthesis, [&] { adopt(result, [&] { return expression(); }); });
    result.span = span_from(first.span);
  }
  return result;
}

Expression ExpressionParser::identifier() {
  if (!at(Kind::name)) expected("a name");
  const ir::Span span = advance().span;
  if (span.end - span.begin > ir::limit::name_bytes) {
    source_.fail(span, "this name is over the limit of {} bytes", ir::limit::name_bytes);
  }
  return {.span = span, .text = source_.text(span)};
}

Expression ExpressionParser::name() {
  Expression result = identifier();
  template_list(result);
  result.span = span_from(result.span);
  return result;
}

void ExpressionParser::template_list(Expression& name) {
  height_ = 1;
  if (!accept(Kind::open_template)) return;
  if (at(Kind::close_template)) expected("a template argument");
  list(Kind::close_template, [&] { adopt(name, [&] { return expression(); }); });
}

}  // namespace quire::wgsl::syntax
