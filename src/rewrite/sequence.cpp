// WGSL evaluates left to right, reads the target of `a += f()` before it calls f, and skips the
// right side of `&&` and `||` when the left decides. naga 27 does neither of the last two, and
// later passes must see the load, the operator and the store of some compound assignments apart.

#include <algorithm>

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

/// An element counts, since checked mode would report it.
bool must_skip_right(const Expr& expr) {
  return expr.kind == Expr::Kind::binary && (expr.text == "&&" || expr.text == "||") &&
         (may_have_effect(expr.operands[1]) || syntax::any_expr(expr.operands[1], is_element));
}

bool needs_branch(const Expr& expr) { return syntax::any_expr(expr, must_skip_right); }

bool must_split(const Stmt& assignment) {
  if (assignment.text == "=") return false;
  const Expr& target = assignment.exprs[0];
  const Expr& value = assignment.exprs.back();
  const bool is_rewritten = element_in(target) != nullptr || assignment.text == "%=" ||
                            target.type->scalar == syntax::Scalar::boolean;
  return is_rewritten || (&value != &target && (may_have_effect(value) || needs_branch(value)));
}

class Sequencer {
 public:
  void statement(Stmt& stmt, std::vector<Stmt>& before) {
    const bool assigns = stmt.kind == Stmt::Kind::assignment;
    if (assigns && must_split(stmt)) split_compound(stmt, before);
    in_order(own_expressions(stmt), assigns, before);
  }

  [[nodiscard]] bool changed() const { return changed_; }

 private:
  void split_compound(Stmt& stmt, std::vector<Stmt>& before) {
    Expr& target = stmt.exprs[0];
    lower(target, before);
    pins_.subscripts(target, before);
    const bool steps = stmt.exprs.size() == 1;
    if (steps) stmt.exprs.push_back({.text = "1", .stage = syntax::Stage::constant});
    stmt.exprs[1] = make_binary(stmt.text.substr(0, stmt.text.size() - 1), stmt.exprs[0],
                                std::move(stmt.exprs[1]));
    stmt.text = "=";
    changed_ = true;
  }

  /// Whatever comes before the last branch must now be evaluated before it. The first expression
  /// may name memory that is read or written only afterwards.
  void in_order(std::span<Expr> exprs, bool first_is_place, std::vector<Stmt>& before) {
    while (!exprs.empty() && !needs_branch(exprs.back())) exprs = exprs.first(exprs.size() - 1);
    for (Expr& expr : exprs) {
      lower(expr, before);
      if (&expr == &exprs.back()) break;
      if (first_is_place && &expr == exprs.data()) {
        pins_.subscripts(expr, before);
      } else {
        pins_.value(expr, before);
      }
    }
  }

  void lower(Expr& expr, std::vector<Stmt>& before) {
    if (!must_skip_right(expr)) {
      const std::size_t first = expr.kind == Expr::Kind::call ? 1 : 0;
      return in_order(std::span(expr.operands).subspan(first), expr.is_reference, before);
    }
    const Expr result = make_name(pins_.fresh_name(), expr.type);
    lower(expr.operands[0], before);
    before.push_back(make_declaration(Decl::Kind::var, result.text, std::move(expr.operands[0])));
    std::vector<Stmt> right;
    lower(expr.operands[1], right);
    right.push_back(make_assignment(result, std::move(expr.operands[1])));
    before.push_back(
        make_if(expr.text == "&&" ? result : make_unary("!", result), std::move(right)));
    expr = result;
    changed_ = true;
  }

  Pins pins_{"value"};
  bool changed_ = false;
};

}  // namespace

bool sequence_effects(Module& module) {
  Sequencer sequencer;
  for (Decl& decl : module.decls) {
    expand_statements(
        decl, [&](Stmt& stmt, std::vector<Stmt>& before) { sequencer.statement(stmt, before); });
  }
  return sequencer.changed();
}

}  // namespace quire::rewrite
