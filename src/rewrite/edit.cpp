#include "rewrite/edit.hpp"

#include <algorithm>
#include <iterator>

#include "syntax/builtins.hpp"
#include "syntax/parser.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

void add(std::vector<Stmt>& statements, Stmt stmt) {
  if (stmt.kind != Stmt::Kind::empty) statements.push_back(std::move(stmt));
}

class Expander {
 public:
  explicit Expander(const Expand& expand) : expand_(expand) {}

  void statement(Stmt& stmt, std::vector<Stmt>& before) {
    if (stmt.kind == Stmt::Kind::for_loop || stmt.kind == Stmt::Kind::while_loop) return loop(stmt);
    if (stmt.kind != Stmt::Kind::clause) expand_(stmt, before);
    for (std::size_t i = 0; i < stmt.children.size(); ++i) {
      std::vector<Stmt> added;
      statement(stmt.children[i], added);
      if (added.empty()) continue;
      if (stmt.kind == Stmt::Kind::if_else) {
        added.push_back(std::move(stmt.children[i]));
        stmt.children[i] = make_block(std::move(added));
      } else {
        insertions_.push_back({&stmt, i, std::move(added)});
      }
    }
    splice(stmt);
  }

 private:
  struct Insertion {
    const Stmt* parent;
    std::size_t at;
    std::vector<Stmt> statements;
  };

  /// All of a block's insertions at once, which keeps long blocks linear.
  void splice(Stmt& parent) {
    auto next = insertions_.end();
    while (next != insertions_.begin() && std::prev(next)->parent == &parent) --next;
    const auto first = next;
    if (first == insertions_.end()) {
      std::erase_if(parent.children, [](const Stmt& s) { return s.kind == Stmt::Kind::empty; });
      return;
    }
    std::vector<Stmt> children;
    for (std::size_t i = 0; i < parent.children.size(); ++i) {
      if (next != insertions_.end() && next->at == i) {
        std::ranges::move(next++->statements, std::back_inserter(children));
      }
      add(children, std::move(parent.children[i]));
    }
    parent.children = std::move(children);
    insertions_.erase(first, insertions_.end());
  }

  void loop(Stmt& stmt) {
    const bool is_for = stmt.kind == Stmt::Kind::for_loop;
    std::vector<Stmt> start;
    std::vector<Stmt> body;
    std::vector<Stmt> step;
    if (is_for) expand_(stmt.children[0], start);
    expand_(stmt, body);
    statement(stmt.children.back(), body);
    if (is_for) expand_(stmt.children[1], step);
    if (start.empty() && body.empty() && step.empty()) return;

    if (!stmt.exprs.empty()) {
      body.push_back(make_if(make_unary("!", std::move(stmt.exprs[0])),
                             {Stmt{.kind = Stmt::Kind::jump, .text = "break"}}));
    }
    body.push_back(std::move(stmt.children.back()));
    if (is_for) {
      add(start, std::move(stmt.children[0]));
      add(step, std::move(stmt.children[1]));
      body.push_back({.kind = Stmt::Kind::continuing, .children = std::move(step)});
    }
    start.push_back({.kind = Stmt::Kind::loop,
                     .span = stmt.span,
                     .children = std::move(body),
                     .attributes = std::move(stmt.attributes)});
    stmt = is_for ? make_block(std::move(start)) : std::move(start[0]);
  }

  const Expand& expand_;
  std::vector<Insertion> insertions_;
};

}  // namespace

Expr make_name(std::string name, const syntax::Type* type) {
  return {.kind = Expr::Kind::name, .text = std::move(name), .type = type};
}

Expr make_constant(const syntax::Value& value) {
  Expr expr = syntax::parse_expression(spell(value));
  expr.type = value.type;
  return expr;
}

Expr make_unary(std::string op, Expr operand) {
  Expr expr{.kind = Expr::Kind::unary, .span = operand.span, .text = std::move(op)};
  expr.operands.push_back(std::move(operand));
  return expr;
}

Expr make_binary(std::string op, Expr left, Expr right) {
  Expr expr = make_unary(std::move(op), std::move(left));
  expr.kind = Expr::Kind::binary;
  expr.operands.push_back(std::move(right));
  return expr;
}

Expr make_call(std::string function, std::vector<Expr> arguments, syntax::Span span) {
  arguments.insert(arguments.begin(), make_name(std::move(function)));
  return {.kind = Expr::Kind::call, .span = span, .operands = std::move(arguments)};
}

Expr make_conversion(const syntax::Type& type, Expr value) {
  Expr call = syntax::parse_expression(type.name + "()");
  call.span = value.span;
  call.type = &type;
  call.operands.push_back(std::move(value));
  return call;
}

Stmt make_block(std::vector<Stmt> statements) {
  return {.kind = Stmt::Kind::block, .children = std::move(statements)};
}

Stmt make_if(Expr condition, std::vector<Stmt> statements) {
  Stmt stmt{.kind = Stmt::Kind::if_else};
  stmt.exprs.push_back(std::move(condition));
  stmt.children.push_back(make_block(std::move(statements)));
  return stmt;
}

Stmt make_assignment(Expr target, Expr value) {
  Stmt stmt{.kind = Stmt::Kind::assignment, .span = target.span, .text = "="};
  stmt.exprs.push_back(std::move(target));
  stmt.exprs.push_back(std::move(value));
  return stmt;
}

Stmt make_declaration(Decl::Kind kind, std::string name, Expr value) {
  Stmt stmt{.kind = Stmt::Kind::declaration, .span = value.span};
  stmt.declared.push_back({.kind = kind, .name = std::move(name), .value = std::move(value)});
  return stmt;
}

void replace_with_operand(Expr& expr, std::size_t operand) {
  Expr inner = std::move(expr.operands[operand]);
  expr = std::move(inner);
}

void append_declarations(Module& module, std::string_view text) {
  std::ranges::move(syntax::parse_declarations(text), std::back_inserter(module.decls));
}

void expand_statements(Decl& function, const Expand& expand) {
  std::vector<Stmt> none;
  for (Stmt& block : function.body) Expander(expand).statement(block, none);
}

std::span<Expr> own_expressions(Stmt& stmt) {
  if (stmt.declared.empty()) return stmt.exprs;
  std::optional<Expr>& value = stmt.declared[0].value;
  return value ? std::span(&*value, 1) : std::span<Expr>();
}

void Pins::value(Expr& expr, std::vector<Stmt>& before) {
  if (expr.is_unary("&")) return subscripts(expr.operands[0], before);
  if (expr.stage != syntax::Stage::runtime) return;
  if (expr.kind == Expr::Kind::name && !expr.is_reference) return;
  Expr name = make_name(fresh_name(), expr.type);
  name.span = expr.span;
  before.push_back(make_declaration(Decl::Kind::let, name.text, std::move(expr)));
  expr = std::move(name);
}

void Pins::subscripts(Expr& reference, std::vector<Stmt>& before) {
  syntax::each_subscript(reference, [&](Expr& subscript) { value(subscript, before); });
}

std::optional<Counter> counter_of(const Stmt& loop) {
  if (loop.kind != Stmt::Kind::for_loop || loop.children[0].declared.empty() || loop.exprs.empty())
    return std::nullopt;
  const Decl& counter = loop.children[0].declared[0];
  const Expr& test = loop.exprs[0];
  const Stmt& update = loop.children[1];
  if ((update.text != "++" && update.text != "+=") || (test.text != "<" && test.text != "<=") ||
      counter.symbol == nullptr || counter.symbol->mutations != 1 ||
      update.exprs[0].symbol != counter.symbol || test.operands[0].symbol != counter.symbol ||
      !is_integer(counter.symbol->type->scalar) || counter.symbol->type->bytes != 4) {
    return std::nullopt;
  }
  const auto first = counter.value ? evaluate_integer(*counter.value) : 0;
  const auto end = evaluate_integer(test.operands[1]);
  const auto step = update.text == "++" ? 1 : evaluate_integer(update.exprs[1]);
  if (!first || !end || !step || *step <= 0 || *step > INT32_MAX || *first >= *end ||
      *first <= INT32_MIN || *end >= INT32_MAX - *step)
    return std::nullopt;
  const i64 span = *end - *first - (test.text == "<" ? 1 : 0);
  return Counter{counter.symbol, *first, *first + span - span % *step, *step};
}

bool jumps_out(const Stmt& stmt, std::string_view jump) {
  const bool catches = stmt.is_loop() || (stmt.kind == Stmt::Kind::switch_on && jump == "break");
  return stmt.text == jump ||
         (!catches && std::ranges::any_of(stmt.children, [&](const Stmt& child) {
           return jumps_out(child, jump);
         }));
}

bool is_element(const Expr& expr) {
  return expr.kind == Expr::Kind::index && expr.operands[0].type != nullptr &&
         expr.operands[0].type->runtime_sized;
}

const Expr* element_in(const Expr& reference) {
  if (!reference.is_reference) return nullptr;
  const Expr* link = &reference;
  for (; link->is_part(); link = link->operands.data()) {
    if (is_element(*link)) return link;
  }
  return nullptr;
}

bool may_have_effect(const Expr& expr) {
  return syntax::any_expr(expr, [](const Expr& inner) {
    const std::string_view builtin = inner.builtin();
    return syntax::callee(inner) != nullptr || builtin.starts_with("atomic") ||
           (!builtin.empty() && syntax::is_collective_function(builtin));
  });
}

}  // namespace quire::rewrite
