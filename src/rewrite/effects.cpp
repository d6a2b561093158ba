#include <map>

#include "rewrite/passes.hpp"
#include "syntax/builtins.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

/// Repeating a kernel in one thread saves launches, which matters only if it does little.
constexpr u64 most_brief_nodes = 400;

struct Effects {
  ResourceSet read;
  ResourceSet written;
  /// Expressions evaluated, with each call written out.
  u64 nodes = 0;
};

class EffectAnalysis {
 public:
  EffectAnalysis(const Entry& entry, Facts& facts) : entry_(entry), facts_(facts) {}

  /// Callees must have been analysed.
  const Effects& function(const Decl& decl) {
    Effects effects;
    statement(decl.body[0], effects);
    return functions_[decl.symbol] = effects;
  }

 private:
  /// Adds `next`, which runs after `so_far`.
  void follow(Effects& so_far, const Effects& next) {
    if (so_far.written.any() && next.read.any()) {
      for (std::size_t r = 0; r < facts_.resources.size(); ++r) {
        if (next.read[r]) facts_.resources[r].written_before_read |= so_far.written;
      }
    }
    merge(so_far, next);
  }

  static void merge(Effects& into, const Effects& other) {
    into.read |= other.read;
    into.written |= other.written;
    into.nodes = std::min(into.nodes + other.nodes, most_brief_nodes + 1);
  }

  void access(const Expr& reference, bool reads, bool writes, Effects& effects) {
    syntax::each_subscript(reference,
                           [&](const Expr& subscript) { expression(subscript, effects); });
    touch(reference, reads, writes, effects);
  }

  void touch(const Expr& reference, bool reads, bool writes, Effects& effects) {
    if (const std::optional resource = entry_.resource_of(reference)) {
      Effects own;
      own.read[*resource] = reads;
      own.written[*resource] = writes;
      follow(effects, own);
    }
  }

  void expression(const Expr& expr, Effects& effects) {
    ++effects.nodes;
    if (expr.is_reference) return access(expr, true, false, effects);
    if (expr.is_unary("&")) return access(expr.operands[0], false, false, effects);
    for (const Expr& operand : expr.operands) expression(operand, effects);
    if (const Symbol* called = syntax::callee(expr)) return follow(effects, functions_.at(called));
    const std::string_view builtin = expr.builtin();
    if (builtin.empty()) return;
    facts_.cooperates |= syntax::is_collective_function(builtin);
    if (syntax::is_builtin_function(builtin) && builtin.starts_with("atomic")) {
      touch(expr.operands[1].operands[0], true, builtin != "atomicLoad", effects);
    }
  }

  void statement(const Stmt& stmt, Effects& effects) {
    if (stmt.kind == Stmt::Kind::assignment) {
      access(stmt.exprs[0], stmt.text != "=", false, effects);
      if (stmt.exprs.size() == 2) expression(stmt.exprs[1], effects);
      return touch(stmt.exprs[0], false, true, effects);
    }
    Effects own;
    for (const Decl& decl : stmt.declared) {
      if (decl.value) expression(*decl.value, own);
    }
    for (const Expr& expr : stmt.exprs) expression(expr, own);
    Effects children;
    const bool branches = stmt.kind == Stmt::Kind::if_else || stmt.kind == Stmt::Kind::switch_on;
    for (const Stmt& child : stmt.children) {
      Effects branch;
      statement(child, branches ? branch : children);
      merge(children, branch);
    }
    follow(own, children);
    if (stmt.is_loop()) {
      follow(own, Effects(own));
      facts_.brief = false;
    }
    follow(effects, own);
  }

  const Entry& entry_;
  Facts& facts_;
  std::map<const Symbol*, Effects> functions_;
};

}  // namespace

void analyze_effects(const Module& module, const Entry& entry, Facts& facts) {
  EffectAnalysis analysis(entry, facts);
  for (const std::size_t place : module.semantics->order) {
    const Decl& decl = module.decls[place];
    facts.cooperates |= decl.symbol->space == syntax::Space::workgroup;
    facts.has_private_state |= decl.symbol->space == syntax::Space::private_;
    if (decl.kind != Decl::Kind::function) continue;
    const Effects& effects = analysis.function(decl);
    if (place != entry.function) continue;
    facts.brief &= effects.nodes <= most_brief_nodes;
    for (std::size_t r = 0; r < facts.resources.size(); ++r) {
      facts.resources[r].read = effects.read[r];
      facts.resources[r].written = effects.written[r];
      facts.resources[r].atomic = module.decls[entry.resources[r]].symbol->type->has_atomic;
    }
  }
  for (const Input& input : inputs_of(module, entry)) {
    facts.uses_global_id |= input.builtin == "global_invocation_id";
    facts.cooperates |= input.builtin.find("subgroup") != std::string_view::npos;
  }
}

}  // namespace quire::rewrite
