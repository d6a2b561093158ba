#include "wgsl/syntax/parser.hpp"

#include <algorithm>

#include "ir/words.hpp"
#include "wgsl/syntax/expression_parser.hpp"

namespace quire::wgsl::syntax {

namespace {

Attribute::Kind attribute_named(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"align", "binding", "blend_src", "group", "id", "location", "size", "workgroup_size",
       "builtin", "diagnostic", "interpolate", "compute", "fragment", "vertex", "invariant",
       "must_use"});
  static_assert(names.size() == static_cast<std::size_t>(Attribute::Kind::unknown));
  return static_cast<Attribute::Kind>(std::ranges::find(names, name) - names.begin());
}

class Parser : ExpressionParser {
 public:
  explicit Parser(Diagnostics& diagnostics)
      : ExpressionParser(diagnostics.source()), diagnostics_(diagnostics) {}

  Tree run() {
    Tree tree;
    while (at_directive()) directive(tree);
    while (!at(Kind::end)) {
      if (!accept(Kind::semicolon)) tree.declarations.push_back(declaration());
    }
    return tree;
  }

 private:
  [[nodiscard]] bool at_directive() const {
    return at(Kind::enable) || at(Kind::requires_) || at(Kind::diagnostic);
  }

  void directive(Tree& tree) {
    if (at(Kind::diagnostic)) {
      tree.diagnostics.push_back(attribute(peek().span));
      return expect(Kind::semicolon);
    }
    std::vector<Expression>& names = advance().is(Kind::enable) ? tree.enables : tree.requirements;
    if (at(Kind::semicolon)) expected("an extension's name");
    list(Kind::semicolon, [&] { names.push_back(identifier()); });
  }

  Attributes attributes() {
    Attributes all;
    while (at(Kind::at)) all.push_back(attribute(advance().span));
    return all;
  }

  Attribute attribute(ir::Span first) {
    using enum Attribute::Kind;
    if (!peek().is_word()) expected("an attribute's name");
    Attribute made{.name = source().text(advance().span)};
    made.kind = attribute_named(made.name);
    const bool has_list = accept(Kind::open_parenthesis);
    std::size_t count = 0;
    if (has_list) {
      list(Kind::close_parenthesis, [&] {
        const bool is_word = !made.takes_expressions() && made.kind != unknown;
        made.arguments.push_back(is_word ? identifier() : expression());
        if (++count == 2 && made.kind == diagnostic && accept(Kind::dot)) {
          made.arguments.push_back(identifier());
        }
      });
    }
    made.span = span_from(first);

    const auto require = [&](std::size_t least, std::size_t most, std::string_view what) {
      if (count < least || count > most) source().fail(made.span, "@{} takes {}", made.name, what);
    };
    switch (made.kind) {
      case workgroup_size: require(1, 3, "one to three values"); break;
      case interpolate: require(1, 2, "a type, and perhaps a sampling"); break;
      case diagnostic: require(2, 2, "a severity and a rule"); break;
      case unknown: break;
      default:
        if (made.kind <= builtin) {
          require(1, 1, "one value");
        } else if (has_list) {
          diagnostics_.tolerate(Cause::attribute, made.span, "@{} takes nothing", made.name);
        }
    }
    return made;
  }

  Declaration named(Declaration::Kind kind) {
    const Expression word = identifier();
    if (word.text.starts_with("__")) source().fail(word.span, "a name cannot start with '__'");
    if (ir::is_reserved(word.text)) {
      diagnostics_.tolerate(Cause::reserved_name, word.span, "'{}' is a reserved word", word.text);
    }
    return {.kind = kind, .span = word.span, .name = word.text};
  }

  Declaration declaration() {
    Attributes before = attributes();
    Declaration made;
    if (accept(Kind::fn)) {
      made = function();
    } else if (accept(Kind::struct_)) {
      made = named(Declaration::Kind::struct_);
      expect(Kind::open_brace);
      fields(made, Kind::close_brace, ir::limit::list);
    } else if (accept(Kind::alias)) {
      made = named(Declaration::Kind::alias);
      expect(Kind::assign);
      made.type = name();
      expect(Kind::semicolon);
    } else if (at(Kind::override) || (at_variable() && !at(Kind::let))) {
      made = variable();
      expect(Kind::semicolon);
    } else if (at_directive()) {
      source().fail(peek().span, "a directive must come before every declaration");
    } else {
      expected("a declaration");
    }
    made.attributes = std::move(before);
    return made;
  }

  void fields(Declaration& owner, Kind close, u64 most) {
    const bool are_members = owner.is(Declaration::Kind::struct_);
    list(close, [&] {
      if (owner.fields.size() == most) {
        source().fail(owner.span, "'{}' has more {} than the limit of {}", owner.name,
                      are_members ? "members" : "parameters", most);
      }
      Attributes before = attributes();
      Declaration& field = owner.fields.emplace_back(
          named(are_members ? Declaration::Kind::member : Declaration::Kind::parameter));
      field.attributes = std::move(before);
      expect(Kind::colon);
      field.type = name();
    });
  }

  Declaration function() {
    Declaration made = named(Declaration::Kind::function);
    expect(Kind::open_parenthesis);
    fields(made, Kind::close_parenthesis, ir::limit::short_list);
    if (accept(Kind::arrow)) {
      made.result_attributes = attributes();
      made.type = name();
    }
    block(made.body.emplace_back());
    return made;
  }

  [[nodiscard]] bool at_variable() const {
    return at(Kind::var) || at(Kind::let) || at(Kind::const_) || at(Kind::const_assert);
  }

  Declaration variable() {
    const Token keyword = advance();
    if (keyword.is(Kind::const_assert)) {
      return {.kind = Declaration::Kind::const_assert, .span = keyword.span, .value = expression()};
    }
    Expression qualified;
    if (keyword.is(Kind::var)) template_list(qualified);
    Declaration made = named(keyword.is(Kind::var)      ? Declaration::Kind::var
                             : keyword.is(Kind::let)    ? Declaration::Kind::let
                             : keyword.is(Kind::const_) ? Declaration::Kind::const_
                                                        : Declaration::Kind::override);
    made.qualifiers = std::move(qualified.operands);
    if (accept(Kind::colon)) made.type = name();
    if (keyword.is(Kind::let) || keyword.is(Kind::const_) || !made.type || at(Kind::assign)) {
      expect(Kind::assign);
      made.value = expression();
    }
    return made;
  }

  // A statement is filled in where it lies, which keeps the frames of this recursion small.

  /// `last` is what may end this block and no other: `continuing` or `break_if`.
  void block(Statement& made, Statement::Kind last = Statement::Kind::empty) {
    made.kind = Statement::Kind::block;
    if (at(Kind::at)) made.attributes = attributes();
    made.span = peek().span;
    expect(Kind::open_brace);
    const Nested nested(*this);
    while (!accept(Kind::close_brace)) {
      if (accept(Kind::semicolon)) continue;
      Statement& child = made.children.emplace_back();
      statement(child);
      if (child.is(Statement::Kind::continuing) || child.is(Statement::Kind::break_if)) {
        require_last(child, last);
      }
    }
  }

  void require_last(const Statement& child, Statement::Kind last) {
    while (at(Kind::semicolon)) {
      diagnostics_.tolerate(Cause::punctuation, advance().span, "expected '}}', found ';'");
    }
    if (child.is(last) && at(Kind::close_brace)) return;
    source().fail(child.span, "{}",
                  child.is(Statement::Kind::continuing)
                      ? "'continuing' must be the last statement of a 'loop'"
                      : "'break if' must be the last statement of a 'continuing' block");
  }

  void statement(Statement& made) {
    made.attributes = attributes();
    const ir::Span first = made.span = peek().span;
    if (at(Kind::open_brace)) return block(made);
    if (accept(Kind::if_)) return if_else(made, 1);
    if (accept(Kind::switch_)) return switch_on(made);
    if (at(Kind::for_) || at(Kind::while_)) return for_loop(made);
    if (accept(Kind::loop)) {
      made.kind = Statement::Kind::loop;
      return block(made.children.emplace_back(), Statement::Kind::continuing);
    }
    if (!made.attributes.empty()) expected("a block, a loop, 'if' or 'switch' after an attribute");
    if (accept(Kind::continuing)) {
      made.kind = Statement::Kind::continuing;
      return block(made.children.emplace_back(), Statement::Kind::break_if);
    }
    if (!jump(made)) simple(made);
    made.span = span_from(first);
    expect(Kind::semicolon);
  }

  void if_else(Statement& made, u32 clauses) {
    if (clauses + enclosing_clauses_ > ir::limit::chain) {
      source().fail(peek().span, "more 'else if' clauses than the limit of {}", ir::limit::chain);
    }
    made.kind = Statement::Kind::if_;
    made.expressions.push_back(expression());
    const auto branch = [&] {
      enclosing_clauses_ += clauses;
      block(made.children.emplace_back());
      enclosing_clauses_ -= clauses;
    };
    branch();
    if (!accept(Kind::else_)) return;
    if (!accept(Kind::if_)) return branch();
    if_else(made.children.emplace_back(), clauses + 1);
  }

  void switch_on(Statement& made) {
    made.kind = Statement::Kind::switch_;
    made.expressions.push_back(expression());
    Statement& body = made.children.emplace_back();
    body.kind = Statement::Kind::block;
    body.attributes = attributes();
    expect(Kind::open_brace);
    while (!accept(Kind::close_brace)) clause(body.children.emplace_back());
  }

  void clause(Statement& made) {
    const Token first = peek();
    if (!at(Kind::default_) && !accept(Kind::case_)) expected("'case' or 'default'");
    made.kind = Statement::Kind::case_clause;
    do {
      if (made.is(Statement::Kind::case_clause) && accept(Kind::default_)) {
        made.kind = Statement::Kind::default_clause;
      } else {
        made.expressions.push_back(expression());
      }
    } while (first.is(Kind::case_) && accept(Kind::comma) && !at(Kind::colon) &&
             !at(Kind::open_brace) && !at(Kind::at));
    made.span = span_from(first.span);
    accept(Kind::colon);
    block(made.children.emplace_back());
  }

  void for_loop(Statement& made) {
    made.kind = Statement::Kind::for_;
    made.children.resize(3);
    const auto part = [&](Statement& child, Kind close) {
      const ir::Span first = peek().span;
      if (at(Kind::const_assert) || (close != Kind::semicolon && at_variable())) {
        expected("an assignment or a call");
      }
      if (!at(close)) {
        simple(child);
        child.span = span_from(first);
      }
      expect(close);
    };
    if (advance().is(Kind::while_)) {
      made.expressions.push_back(expression());
    } else {
      expect(Kind::open_parenthesis);
      part(made.children[0], Kind::semicolon);
      if (!at(Kind::semicolon)) made.expressions.push_back(expression());
      expect(Kind::semicolon);
      part(made.children[1], Kind::close_parenthesis);
    }
    block(made.children[2]);
  }

  bool jump(Statement& made) {
    if (accept(Kind::break_)) {
      made.kind = accept(Kind::if_) ? Statement::Kind::break_if : Statement::Kind::break_;
      if (made.is(Statement::Kind::break_if)) made.expressions.push_back(expression());
    } else if (accept(Kind::return_)) {
      made.kind = Statement::Kind::return_;
      if (!at(Kind::semicolon) && !at(Kind::close_brace)) made.expressions.push_back(expression());
    } else if (accept(Kind::continue_)) {
      made.kind = Statement::Kind::continue_;
    } else if (accept(Kind::discard)) {
      made.kind = Statement::Kind::discard;
    }
    return !made.is(Statement::Kind::empty);
  }

  /// A statement that may stand in the head of a `for`.
  void simple(Statement& made) {
    if (at(Kind::end)) expected("'}'");
    if (at_variable()) {
      made.kind = Statement::Kind::declaration;
      return made.declared.push_back(variable());
    }
    if (accept(Kind::underscore)) {
      made.kind = Statement::Kind::phony;
      expect(Kind::assign);
      return made.expressions.push_back(expression());
    }
    const Token first = peek();
    if (made.expressions.emplace_back(unary()).is(Expression::Kind::call)) {
      made.kind = Statement::Kind::call;
      if (first.is(Kind::name)) return;
      return diagnostics_.tolerate(Cause::punctuation, first.span,
                                   "a call in parentheses is not a statement");
    }
    if (!at(Kind::assign) && !at(Kind::compound_assign) && !at(Kind::step)) {
      expected("an assignment");
    }
    made.kind = at(Kind::assign) ? Statement::Kind::assignment
                : at(Kind::step) ? Statement::Kind::step
                                 : Statement::Kind::compound_assignment;
    made.op = advance().op;
    if (!made.is(Statement::Kind::step)) made.expressions.push_back(expression());
  }

  Diagnostics& diagnostics_;
  /// The `if` clauses that the statement being parsed is inside, all of which add to tree depth.
  u32 enclosing_clauses_ = 0;
};

}  // namespace

Tree parse(Diagnostics& diagnostics) { return Parser(diagnostics).run(); }

}  // namespace quire::wgsl::syntax
