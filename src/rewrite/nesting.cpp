// A driver that has no jumps makes what follows an early exit the other side of its branch, so
// exits in a row nest as a chain of `else if` does. Calls are written out in place.

#include <algorithm>
#include <map>

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

struct Nesting {
  u32 depth = 0;
  /// The branches that leave for somewhere other than the next statement.
  u32 returns = 0;
  u32 breaks = 0;
  u32 continues = 0;

  [[nodiscard]] u32 exits() const { return returns + breaks + continues; }
};

Nesting nesting_of(const Stmt& stmt, const std::map<const Symbol*, u32>& functions) {
  Nesting all{0, stmt.text == "return" ? 1U : 0U, stmt.text == "break" ? 1U : 0U,
              stmt.text == "continue" ? 1U : 0U};
  const auto follow_calls = [&](const Expr& expr) {
    if (const Symbol* called = syntax::callee(expr))
      all.depth = std::max(all.depth, functions.at(called));
  };
  for (const Expr& expr : stmt.exprs) syntax::each_expr(expr, follow_calls);
  for (const Decl& local : stmt.declared) syntax::each_expr(local, follow_calls);

  const bool is_if = stmt.kind == Stmt::Kind::if_else;
  for (const Stmt& child : stmt.children) {
    const Nesting inner = nesting_of(child, functions);
    const u32 around = is_if || stmt.kind == Stmt::Kind::clause ? 1 : 0;
    all.depth = std::max(all.depth, inner.depth + around + (is_if ? 0 : all.exits()));
    all.returns += inner.returns;
    all.breaks += stmt.kind == Stmt::Kind::switch_on ? 0 : inner.breaks;
    all.continues += inner.continues;
  }
  if (stmt.is_loop()) all = {all.depth, std::min(all.returns, 1U)};
  return all;
}

bool ends_in_switch(const Stmt& stmt) {
  if (stmt.kind == Stmt::Kind::if_else) return std::ranges::any_of(stmt.children, ends_in_switch);
  if (stmt.kind != Stmt::Kind::block) return stmt.kind == Stmt::Kind::switch_on;
  // Declarations of constants leave nothing for naga to see.
  const auto last = std::find_if(stmt.children.rbegin(), stmt.children.rend(), [](const Stmt& s) {
    return s.kind != Stmt::Kind::empty && s.kind != Stmt::Kind::declaration;
  });
  return last != stmt.children.rend() && ends_in_switch(*last);
}

}  // namespace

void return_after_switches(Module& module) {
  for (Decl& decl : module.decls) {
    if (!decl.type && std::ranges::any_of(decl.body, ends_in_switch))
      decl.body[0].children.push_back({.kind = Stmt::Kind::jump, .text = "return"});
  }
}

u32 branch_depth(const Module& module, const Entry& entry) {
  std::map<const Symbol*, u32> functions;
  for (const std::size_t place : module.semantics->order) {
    const Decl& decl = module.decls[place];
    for (const Stmt& block : decl.body) functions[decl.symbol] = nesting_of(block, functions).depth;
  }
  return functions.at(module.decls[entry.function].symbol);
}

}  // namespace quire::rewrite
