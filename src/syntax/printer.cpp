#include "syntax/printer.hpp"

#include <algorithm>
#include <span>

#include <utf8/unchecked.h>

namespace quire::syntax {

namespace {

bool is_product(std::string_view op) { return op == "*" || op == "/" || op == "%"; }
bool is_sum(std::string_view op) { return op == "+" || op == "-"; }

/// Whether `inner` reads the same without parentheses, on one side of the operator `outer`.
bool binds_tighter(const Expr& inner, std::string_view outer, bool on_left) {
  if (inner.kind != Expr::Kind::binary) return true;
  const std::string_view op = inner.text;
  if (is_product(outer)) return on_left && is_product(op);
  if (is_sum(outer)) return is_product(op) || (on_left && is_sum(op));
  if (outer == "<<" || outer == ">>") return false;
  if (outer == "&" || outer == "|" || outer == "^") return on_left && op == outer;
  if (outer == "&&" || outer == "||") return on_left && op == outer;
  return is_product(op) || is_sum(op);
}

class Printer {
 public:
  Printed finish() { return std::move(out_); }

  void directive(const Directive& directive) {
    mark(directive.span);
    const bool parenthesized = directive.keyword == "diagnostic";
    put(directive.keyword);
    list(parenthesized ? "(" : " ", directive.arguments, parenthesized ? ");\n" : ";\n");
  }

  void global(const Decl& decl) {
    const bool large = decl.kind == Decl::Kind::function || decl.kind == Decl::Kind::structure;
    if (large && !out_.text.empty() && !out_.text.ends_with("\n\n")) put("\n");
    declaration(decl);
    put(large ? "\n\n" : ";\n");
  }

  void expression(const Expr& expr) {
    mark(expr.span);
    const std::span<const Expr> operands = expr.operands;
    switch (expr.kind) {
      case Expr::Kind::literal:
      case Expr::Kind::name:
        put(expr.text);
        if (!operands.empty()) list("<", operands, ">");
        break;
      case Expr::Kind::call:
        expression(operands[0]);
        list("(", operands.subspan(1), ")");
        break;
      case Expr::Kind::unary:
        put(expr.text);
        base(operands[0]);
        break;
      case Expr::Kind::binary:
        grouped(operands[0], !binds_tighter(operands[0], expr.text, true));
        put(" ", expr.text, " ");
        grouped(operands[1], !binds_tighter(operands[1], expr.text, false));
        break;
      case Expr::Kind::index:
        base(operands[0]);
        put("[");
        expression(operands[1]);
        put("]");
        break;
      case Expr::Kind::member:
        base(operands[0]);
        put(".", expr.text);
        break;
    }
  }

 private:
  void put(const auto&... parts) { (out_.text.append(parts), ...); }

  void mark(Span span) {
    const auto offset = static_cast<u32>(out_.text.size());
    if (!span.empty() && (out_.origins.empty() || out_.origins.back().first != offset)) {
      out_.origins.emplace_back(offset, span);
    }
  }

  void new_line() {
    put("\n");
    out_.text.append(2 * depth_, ' ');
  }

  void grouped(const Expr& expr, bool parenthesized) {
    if (parenthesized) put("(");
    expression(expr);
    if (parenthesized) put(")");
  }

  void base(const Expr& expr) {
    grouped(expr, expr.kind == Expr::Kind::binary || expr.kind == Expr::Kind::unary);
  }

  void list(std::string_view open, std::span<const Expr> items, std::string_view close) {
    put(open);
    for (const Expr& item : items) {
      if (&item != items.data()) put(", ");
      // Bare, `f(a < b, c > d)` would read as a template list.
      grouped(item, item.kind == Expr::Kind::binary &&
                        item.text.find_first_of("<>&|") != std::string::npos);
    }
    put(close);
  }

  void attributes(const std::vector<Attribute>& all) {
    for (const Attribute& attribute : all) {
      mark(attribute.span);
      put("@", attribute.name);
      if (!attribute.arguments.empty()) list("(", attribute.arguments, ")");
      put(" ");
    }
  }

  static std::string_view keyword(Decl::Kind kind) {
    switch (kind) {
      case Decl::Kind::var: return "var";
      case Decl::Kind::let: return "let";
      case Decl::Kind::constant: return "const";
      case Decl::Kind::override: return "override";
      case Decl::Kind::alias: return "alias";
      case Decl::Kind::structure: return "struct";
      case Decl::Kind::function: return "fn";
      case Decl::Kind::assertion: return "const_assert";
      default: return "";
    }
  }

  void declaration(const Decl& decl) {
    attributes(decl.attributes);
    mark(decl.span);
    put(keyword(decl.kind));
    if (!decl.qualifiers.empty()) list("<", decl.qualifiers, ">");
    put(keyword(decl.kind).empty() ? "" : " ", decl.name);
    if (decl.kind == Decl::Kind::structure) return members(decl);
    if (decl.kind == Decl::Kind::function) return function(decl);
    if (decl.type) {
      put(decl.kind == Decl::Kind::alias ? " = " : ": ");
      expression(*decl.type);
    }
    if (decl.value) {
      if (decl.kind != Decl::Kind::assertion) put(" = ");
      expression(*decl.value);
    }
  }

  void members(const Decl& structure) {
    put(" {");
    for (const Decl& member : structure.members) {
      put("\n  ");
      declaration(member);
      put(",");
    }
    put("\n}");
  }

  void function(const Decl& decl) {
    put("(");
    for (const Decl& parameter : decl.members) {
      if (&parameter != decl.members.data()) put(", ");
      declaration(parameter);
    }
    put(") ");
    if (decl.type) {
      put("-> ");
      attributes(decl.result_attributes);
      expression(*decl.type);
      put(" ");
    }
    statement(decl.body[0]);
  }

  void braces(const Stmt& stmt) {
    attributes(stmt.body_attributes);
    put("{");
    ++depth_;
    for (const Stmt& child : stmt.children) {
      new_line();
      statement(child);
      const bool compound = child.kind == Stmt::Kind::block || child.kind >= Stmt::Kind::if_else;
      if (!compound || child.kind == Stmt::Kind::break_if) put(";");
    }
    --depth_;
    if (!stmt.children.empty()) new_line();
    put("}");
  }

  /// A keyword, then the statement's expression if it has one.
  void head(std::string_view word, const Stmt& stmt, std::string_view after = "") {
    put(word, stmt.exprs.empty() ? "" : " ");
    if (!stmt.exprs.empty()) expression(stmt.exprs[0]);
    put(after);
  }

  void statement(const Stmt& stmt) {
    attributes(stmt.attributes);
    mark(stmt.span);
    switch (stmt.kind) {
      case Stmt::Kind::empty: break;
      case Stmt::Kind::block: braces(stmt); break;
      case Stmt::Kind::declaration: declaration(stmt.declared[0]); break;
      case Stmt::Kind::call: expression(stmt.exprs[0]); break;
      case Stmt::Kind::phony: head("_ =", stmt); break;
      case Stmt::Kind::jump: head(stmt.text, stmt); break;
      case Stmt::Kind::break_if: head("break if", stmt); break;
      case Stmt::Kind::assignment:
        grouped(stmt.exprs[0], stmt.exprs.size() == 1 && stmt.exprs[0].kind == Expr::Kind::unary);
        if (stmt.exprs.size() == 1) return put(stmt.text);
        put(" ", stmt.text, " ");
        expression(stmt.exprs[1]);
        break;
      case Stmt::Kind::if_else:
      case Stmt::Kind::while_loop:
        head(stmt.kind == Stmt::Kind::if_else ? "if" : "while", stmt, " ");
        statement(stmt.children[0]);
        if (stmt.children.size() == 1) break;
        put(" else ");
        statement(stmt.children[1]);
        break;
      case Stmt::Kind::switch_on:
        head("switch", stmt, " ");
        braces(stmt);
        break;
      case Stmt::Kind::clause:
        list("case ", stmt.exprs, ": ");
        statement(stmt.children[0]);
        break;
      case Stmt::Kind::loop:
      case Stmt::Kind::continuing:
        put(stmt.kind == Stmt::Kind::loop ? "loop " : "continuing ");
        braces(stmt);
        break;
      case Stmt::Kind::for_loop:
        put("for (");
        statement(stmt.children[0]);
        head(";", stmt, "; ");
        statement(stmt.children[1]);
        put(") ");
        statement(stmt.children[2]);
        break;
    }
  }

  Printed out_;
  std::size_t depth_ = 0;
};

}  // namespace

Span Printed::origin(Position position) const {
  if (position.line == 0) return {};
  auto at = text.begin();
  for (u32 line = 1; line < position.line && at != text.end(); ++at) line += *at == '\n' ? 1 : 0;
  for (u32 column = 1; column < position.column && at != text.end(); ++column) {
    utf8::unchecked::next(at);
  }
  const auto after = std::ranges::upper_bound(origins, static_cast<u32>(at - text.begin()), {},
                                              &std::pair<u32, Span>::first);
  return after == origins.begin() ? Span{} : std::prev(after)->second;
}

Printed print(const Module& module) {
  Printer printer;
  for (const Directive& directive : module.directives) printer.directive(directive);
  for (const Decl& decl : module.decls) printer.global(decl);
  Printed printed = printer.finish();
  if (printed.text.ends_with("\n\n")) printed.text.pop_back();
  return printed;
}

std::string print(const Expr& expr) {
  Printer printer;
  printer.expression(expr);
  return printer.finish().text;
}

}  // namespace quire::syntax
