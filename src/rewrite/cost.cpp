// A short source can stand for a vast program: drivers write out every call, and naga copies a
// constant wherever it is used.

#include "rewrite/passes.hpp"
#include "syntax/walk.hpp"

namespace quire::rewrite {

namespace {

namespace limit = syntax::limit;

/// Smaller variables are taken to live in registers, which are reused.
constexpr u64 register_bytes = 1 * kibibyte;

struct Cost {
  u64 operations = 0;
  u64 memory_bytes = 0;

  /// Stops just past the limits, so that it cannot overflow.
  void add(const Cost& more) {
    operations = std::min(operations + more.operations, limit::operations + 1);
    memory_bytes = std::min(memory_bytes + more.memory_bytes, limit::invocation_bytes + 1);
  }
};

u64 weight_of(const syntax::Type* type) {
  return type == nullptr || type->is_numeric() ? 1 : std::max<u64>(type->scalar_count, 1);
}

/// `in_part` says that only a part of the value is taken, or its address.
u64 operations_of(const Expr& expr, bool in_part) {
  const bool is_call = expr.kind == Expr::Kind::call;
  const bool copied = !in_part || is_call || expr.stage == syntax::Stage::constant;
  u64 count = copied ? weight_of(expr.type) : 1;
  const bool picks = expr.is_part() || expr.is_unary("&");
  for (const Expr& operand : std::span(expr.operands).subspan(is_call ? 1 : 0)) {
    count += operations_of(operand, picks && &operand == expr.operands.data());
  }
  return count;
}

Cost cost_of_variable(const Decl& decl) {
  Cost cost{decl.value ? operations_of(*decl.value, false) : 0};
  if (decl.kind != Decl::Kind::var || decl.symbol->space > syntax::Space::private_) return cost;
  const syntax::Type* type = decl.symbol->type;
  cost.add({weight_of(type), type->bytes > register_bytes ? type->bytes : 0});
  return cost;
}

Cost own_cost(const Stmt& body) {
  Cost cost;
  syntax::each_stmt(body, [&](const Stmt& stmt) {
    cost.add({1});
    for (const Decl& local : stmt.declared) cost.add(cost_of_variable(local));
    for (const Expr& expr : stmt.exprs) cost.add({operations_of(expr, false)});
  });
  return cost;
}

}  // namespace

void check_cost(const Module& module, std::size_t entry) {
  const auto check = [&](const Cost& cost, const Decl& decl, std::string_view counted) {
    if (cost.operations > limit::operations) {
      module.source->fail(decl.span, "{} is over the limit of {} operations", counted,
                          limit::operations);
    }
  };
  const std::vector<bool> used = syntax::reachable(module, {entry});
  std::vector<Cost> written_out(module.decls.size());
  Cost source;
  Cost invocation;
  for (const std::size_t place : module.semantics->order) {
    const Decl& decl = module.decls[place];
    Cost& cost = written_out[place];
    cost = decl.body.empty() ? cost_of_variable(decl) : own_cost(decl.body[0]);
    source.add(cost);
    check(source, decl, "counting each use of an array or a struct in full, the source");
    if (!used[place]) continue;
    syntax::each_expr(decl, [&](const Expr& expr) {
      if (const Symbol* called = syntax::callee(expr)) cost.add(written_out[*called->global]);
    });
    if (decl.body.empty() || place == entry) invocation.add(cost);
  }
  const Decl& function = module.decls[entry];
  check(invocation, function, "with every call written out, this entry point");
  if (invocation.memory_bytes > limit::invocation_bytes) {
    module.source->fail(function.span,
                        "with every call written out, this entry point's variables are over the "
                        "limit of {} bytes",
                        limit::invocation_bytes);
  }
}

u64 operations_in(const Stmt& stmt) { return own_cost(stmt).operations; }

}  // namespace quire::rewrite
