// naga gives every loop a 64-bit counter and a second exit, so that it cannot run forever. Drivers
// then do not unroll it: its loads no longer overlap, and arrays that it indexes leave registers.

#include "rewrite/passes.hpp"

namespace quire::rewrite {

namespace {

constexpr i64 most_turns = 32;
/// Operations, in one loop written out and in all of them, to bound the time to compile.
constexpr u64 most_loop_nodes = 1024;
constexpr u64 most_module_nodes = 5120;

void unroll(Stmt& stmt, u64& budget) {
  for (Stmt& child : stmt.children) unroll(child, budget);
  const std::optional counter = counter_of(stmt);
  if (!counter) return;
  Stmt& body = stmt.children.back();
  const i64 turns = (counter->last - counter->first) / counter->step + 1;
  const u64 nodes = static_cast<u64>(turns) * operations_in(body);
  if (turns > most_turns || nodes > std::min(budget, most_loop_nodes) || jumps_out(body, "break") ||
      jumps_out(body, "continue"))
    return;
  budget -= nodes;

  // The counter stays a variable: as a constant it could turn an index that is never used into an
  // error.
  const syntax::Type* type = counter->symbol->type;
  std::vector<Stmt> copies;
  copies.push_back(std::move(stmt.children[0]));
  for (i64 value = counter->first; value <= counter->last; value += counter->step) {
    if (value != counter->first) {
      copies.push_back(make_assignment(make_name(counter->symbol->name),
                                       {.text = syntax::spell({type, {{.integer = value}}})}));
    }
    copies.push_back(body);
  }
  stmt = make_block(std::move(copies));
}

}  // namespace

void unroll_loops(Module& module) {
  u64 budget = most_module_nodes;
  for (Decl& decl : module.decls) {
    for (Stmt& block : decl.body) unroll(block, budget);
  }
}

}  // namespace quire::rewrite
