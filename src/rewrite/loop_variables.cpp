// A `var` without an initializer is zero each time its declaration is reached. naga zeroes it once
// for each call of the function, and it is Firefox's compiler too.

#include "rewrite/passes.hpp"
#include "syntax/parser.hpp"

namespace quire::rewrite {

namespace {

bool zero_variables(Stmt& stmt, bool in_loop) {
  bool changed = false;
  for (Decl& local : stmt.declared) {
    if (!in_loop || local.kind != Decl::Kind::var || local.value) continue;
    local.value = syntax::parse_expression(local.symbol->type->name + "()");
    changed = true;
  }
  for (Stmt& child : stmt.children) changed |= zero_variables(child, in_loop || stmt.is_loop());
  return changed;
}

}  // namespace

bool zero_loop_variables(Module& module) {
  bool changed = false;
  for (Decl& decl : module.decls) {
    for (Stmt& block : decl.body) changed |= zero_variables(block, false);
  }
  return changed;
}

}  // namespace quire::rewrite
