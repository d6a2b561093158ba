#include "syntax/parser.hpp"

#include <algorithm>

#include "syntax/expression_parser.hpp"

namespace quire::syntax {

const Attribute* Decl::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

namespace {

class Parser : public ExpressionParser {
 public:
  using ExpressionParser::ExpressionParser;

  std::vector<Directive> directives() {
    std::vector<Directive> all;
    while (peek().text == "enable" || peek().text == "requires" || peek().text == "diagnostic") {
      const Token& first = advance();
      Directive directive{.keyword = std::string(first.text)};
      const bool parenthesized = first.text == "diagnostic";
      if (parenthesized) expect("(");
      list(parenthesized ? ")" : ";", [&] { directive.arguments.push_back(unary()); });
      if (parenthesized) expect(";");
      directive.span = span_from(first);
      if (directive.arguments.empty()) source().fail(first.span, "this directive names nothing");
      all.push_back(std::move(directive));
    }
    return all;
  }

  std::vector<Decl> declarations() {
    std::vector<Decl> all;
    while (peek().kind != Token::Kind::end) {
      if (!accept(";")) all.push_back(declaration());
    }
    return all;
  }

 private:
  std::vector<Attribute> attributes() {
    std::vector<Attribute> all;
    while (peek().text == "@") {
      const Token& first = advance();
      if (peek().kind != Token::Kind::word) expected("an attribute's name");
      Attribute attribute{.name = std::string(advance().text)};
      if (accept("(")) list(")", [&] { attribute.arguments.push_back(expression()); });
      attribute.span = span_from(first);
      all.push_back(std::move(attribute));
    }
    return all;
  }

  Decl named(Decl::Kind kind) {
    const Token& token = identifier();
    return {.kind = kind, .span = span_from(token), .name = std::string(token.text)};
  }

  Decl declaration() {
    std::vector<Attribute> before = attributes();
    Decl decl;
    if (accept("fn")) {
      decl = function();
    } else if (accept("struct")) {
      decl = named(Decl::Kind::structure);
      expect("{");
      fields(decl, "}", limit::list);
    } else if (accept("alias")) {
      decl = named(Decl::Kind::alias);
      expect("=");
      decl.type = name();
      expect(";");
    } else if (at_variable() ? peek().text != "let" : peek().text == "override") {
      decl = variable();
      expect(";");
    } else {
      expected("a declaration");
    }
    decl.attributes = std::move(before);
    return decl;
  }

  Decl field(Decl::Kind kind) {
    std::vector<Attribute> before = attributes();
    Decl decl = named(kind);
    decl.attributes = std::move(before);
    expect(":");
    decl.type = name();
    return decl;
  }

  void fields(Decl& owner, std::string_view close, u64 most) {
    const bool are_members = owner.kind == Decl::Kind::structure;
    list(close, [&] {
      if (owner.members.size() == most) {
        source().fail(owner.span, "'{}' has more {} than the limit of {}", owner.name,
                      are_members ? "members" : "parameters", most);
      }
      owner.members.push_back(field(are_members ? Decl::Kind::member : Decl::Kind::parameter));
    });
  }

  Decl function() {
    Decl decl = named(Decl::Kind::function);
    expect("(");
    fields(decl, ")", limit::short_list);
    if (accept("->")) {
      decl.result_attributes = attributes();
      decl.type = name();
    }
    decl.body.push_back(block());
    return decl;
  }

  [[nodiscard]] bool at_variable() const {
    const std::string_view word = peek().text;
    return word == "var" || word == "let" || word == "const" || word == "const_assert";
  }

  Decl variable() {
    const Token& keyword = advance();
    if (keyword.text == "const_assert") {
      return {.kind = Decl::Kind::assertion, .span = span_from(keyword), .value = expression()};
    }
    Expr qualified;
    if (keyword.text == "var") template_list(qualified);
    Decl decl = named(keyword.text == "var"     ? Decl::Kind::var
                      : keyword.text == "let"   ? Decl::Kind::let
                      : keyword.text == "const" ? Decl::Kind::constant
                                                : Decl::Kind::override);
    decl.qualifiers = std::move(qualified.operands);
    if (accept(":")) decl.type = name();
    const bool needs_value = decl.kind == Decl::Kind::let || decl.kind == Decl::Kind::constant;
    if (needs_value || !decl.type || peek().text == "=") {
      expect("=");
      decl.value = expression();
    }
    return decl;
  }

  Stmt block() { return block(attributes()); }

  Stmt block(std::vector<Attribute> before) {
    const Token& first = peek();
    Stmt stmt{.kind = Stmt::Kind::block, .attributes = std::move(before)};
    expect("{");
    stmt.span = span_from(first);
    const Nested nested(*this);
    while (!accept("}")) {
      if (!accept(";")) stmt.children.push_back(statement());
    }
    return stmt;
  }

  Stmt statement() {
    std::vector<Attribute> before = attributes();
    const Token& first = peek();
    if (first.text == "{") return block(std::move(before));
    Stmt stmt;
    if (accept("if")) {
      stmt = if_else(1);
    } else if (accept("switch")) {
      stmt = switch_on();
    } else if (accept("loop") || accept("continuing")) {
      stmt = block();
      stmt.kind = first.text == "loop" ? Stmt::Kind::loop : Stmt::Kind::continuing;
      stmt.body_attributes = std::move(stmt.attributes);
    } else if (accept("for")) {
      stmt = for_loop();
    } else if (accept("while")) {
      stmt.kind = Stmt::Kind::while_loop;
      stmt.exprs.push_back(expression());
      stmt.children.push_back(block());
    } else {
      if (!before.empty()) expected("a block, a loop, 'if' or 'switch' after an attribute");
      stmt = at_jump() ? jump() : simple();
      stmt.span = span_from(first);
      expect(";");
      return stmt;
    }
    stmt.span = span_from(first);
    stmt.attributes = std::move(before);
    return stmt;
  }

  Stmt if_else(u32 clauses) {
    if (clauses + enclosing_clauses_ > limit::chain) {
      source().fail(peek().span, "more 'else if' clauses than the limit of {}", limit::chain);
    }
    Stmt stmt{.kind = Stmt::Kind::if_else};
    stmt.exprs.push_back(expression());
    stmt.span = stmt.exprs[0].span;
    const auto branch = [&] {
      enclosing_clauses_ += clauses;
      stmt.children.push_back(block());
      enclosing_clauses_ -= clauses;
    };
    branch();
    if (!accept("else")) return stmt;
    if (accept("if")) {
      stmt.children.push_back(if_else(clauses + 1));
    } else {
      branch();
    }
    return stmt;
  }

  Stmt switch_on() {
    Stmt stmt{.kind = Stmt::Kind::switch_on};
    stmt.exprs.push_back(expression());
    stmt.body_attributes = attributes();
    expect("{");
    while (!accept("}")) {
      const Token& first = peek();
      Stmt clause{.kind = Stmt::Kind::clause};
      if (first.text != "default" && !accept("case")) expected("'case' or 'default'");
      do {
        clause.exprs.push_back(accept("default") ? Expr{.text = "default", .stage = Stage::constant}
                                                 : expression());
      } while (first.text == "case" && accept(",") && peek().text != ":" && peek().text != "{");
      clause.span = span_from(first);
      accept(":");
      clause.children.push_back(block());
      stmt.children.push_back(std::move(clause));
    }
    return stmt;
  }

  Stmt for_loop() {
    Stmt stmt{.kind = Stmt::Kind::for_loop};
    const auto part = [&](std::string_view close) {
      const Token& first = peek();
      if (first.text == "const_assert" || (close == ")" && at_variable())) {
        expected("an assignment or a call");
      }
      stmt.children.push_back(first.text == close ? Stmt{} : simple());
      if (first.text != close) stmt.children.back().span = span_from(first);
      expect(close);
    };
    expect("(");
    part(";");
    if (peek().text != ";") stmt.exprs.push_back(expression());
    expect(";");
    part(")");
    stmt.children.push_back(block());
    return stmt;
  }

  [[nodiscard]] bool at_jump() const {
    const std::string_view word = peek().text;
    return word == "break" || word == "continue" || word == "discard" || word == "return";
  }

  Stmt jump() {
    Stmt stmt{.kind = Stmt::Kind::jump, .text = std::string(advance().text)};
    if (stmt.text == "break" && accept("if")) stmt.kind = Stmt::Kind::break_if;
    if (stmt.kind == Stmt::Kind::break_if || (stmt.text == "return" && peek().text != ";")) {
      stmt.exprs.push_back(expression());
    }
    return stmt;
  }

  /// A statement that may stand in the head of a `for`.
  Stmt simple() {
    Stmt stmt;
    if (at_variable()) {
      stmt.kind = Stmt::Kind::declaration;
      stmt.declared.push_back(variable());
    } else if (accept("_")) {
      stmt.kind = Stmt::Kind::phony;
      expect("=");
      stmt.exprs.push_back(expression());
    } else {
      if (peek().kind == Token::Kind::end) expected("'}'");
      stmt.exprs.push_back(unary());
      stmt.kind =
          stmt.exprs[0].kind == Expr::Kind::call ? Stmt::Kind::call : Stmt::Kind::assignment;
      if (stmt.kind == Stmt::Kind::assignment) finish_assignment(stmt);
    }
    return stmt;
  }

  void finish_assignment(Stmt& stmt) {
    const std::string_view op = peek().text;
    const bool steps = op == "++" || op == "--";
    const bool compares = op == "==" || op == "!=" || op == "<=" || op == ">=";
    if (!steps && (!op.ends_with('=') || compares)) expected("an assignment");
    stmt.text = advance().text;
    if (!steps) stmt.exprs.push_back(expression());
  }

  /// The `if` clauses that the statement being parsed is inside, all of which add to tree depth.
  u32 enclosing_clauses_ = 0;
};

}  // namespace

Module parse(std::shared_ptr<const Source> source) {
  Parser parser(*source, true);
  Module module;
  module.directives = parser.directives();
  module.decls = parser.declarations();
  module.source = std::move(source);
  return module;
}

std::vector<Decl> parse_declarations(std::string_view text) {
  const Source source(text, "generated code");
  return Parser(source, false).declarations();
}

Expr parse_expression(std::string_view text) {
  const Source source(text, "generated code");
  return Parser(source, false).expression();
}

}  // namespace quire::syntax
