// Visits to every node of a kind below a node, for const and mutable trees alike.
#pragma once

#include <concepts>
#include <type_traits>

#include "syntax/ast.hpp"

namespace quire::syntax {

template <class Node, class Wanted>
concept Is = std::same_as<std::remove_const_t<Node>, Wanted>;

/// Operands come before their expression, so `visit` may replace what it is given.
void each_expr(Is<Expr> auto& expr, auto&& visit) {
  for (auto& operand : expr.operands) each_expr(operand, visit);
  visit(expr);
}

void each_stmt(Is<Stmt> auto& stmt, auto&& visit) {
  visit(stmt);
  for (auto& child : stmt.children) each_stmt(child, visit);
}

/// `decl`, its members or parameters, and its local declarations.
void each_decl(Is<Decl> auto& decl, auto&& visit) {
  visit(decl);
  for (auto& member : decl.members) visit(member);
  for (auto& block : decl.body) {
    each_stmt(block, [&](auto& stmt) {
      for (auto& local : stmt.declared) visit(local);
    });
  }
}

/// The expressions in `decl` that are not operands of another.
void each_root(Is<Decl> auto& decl, auto&& visit) {
  each_decl(decl, [&](auto& inner) {
    for (auto* attributes : {&inner.attributes, &inner.result_attributes}) {
      for (auto& attribute : *attributes) {
        for (auto& argument : attribute.arguments) visit(argument);
      }
    }
    if (inner.type) visit(*inner.type);
    if (inner.value) visit(*inner.value);
  });
  for (auto& block : decl.body) {
    each_stmt(block, [&](auto& stmt) {
      for (auto& expr : stmt.exprs) visit(expr);
    });
  }
}

void each_expr(Is<Decl> auto& decl, auto&& visit) {
  each_root(decl, [&](auto& root) { each_expr(root, visit); });
}

bool any_expr(const Expr& expr, auto&& holds) {
  if (holds(expr)) return true;
  for (const Expr& operand : expr.operands) {
    if (any_expr(operand, holds)) return true;
  }
  return false;
}

/// `a` in `a[i].x`.
template <Is<Expr> E>
E& root_of(E& reference) {
  E* root = &reference;
  while (root->is_part()) {
    root = &root->operands[0];
  }
  return *root;
}

/// The subscripts of a reference in the order they are evaluated: `i` and `j` in `a[i].m[j]`.
void each_subscript(Is<Expr> auto& reference, auto&& visit) {
  if (!reference.is_part()) return;
  each_subscript(reference.operands[0], visit);
  if (reference.kind == Expr::Kind::index) visit(reference.operands[1]);
}

}  // namespace quire::syntax
