// Each `else if` is one level deeper than the last. Tint and naga refuse 128 levels, and lavapipe
// may take the wrong branch past 70. So a long chain is cut: its last `else` sets a flag, and the
// rest of the chain follows it, under that flag.

#include <unordered_set>

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

constexpr u32 most_links = 48;

bool ends_in_branch(const ir::Block& block) { return !block.empty() && block.back()->is(Op::if_); }

/// The `else` block at which to cut the chain that ends `start`, or null.
ir::Block* tail_of(std::span<Instruction* const> start) {
  Instruction* link = start.back();
  std::vector passed{start};
  for (; passed.size() < most_links; link = link->blocks[1].back()) {
    if (!ends_in_branch(link->blocks[1])) return nullptr;
    passed.emplace_back(link->blocks[1]);
  }
  // The tail must do without the values that it would leave behind.
  std::unordered_set<Value> defined;
  for (const std::span block : passed) defined.insert(block.begin(), block.end());
  ir::Block& tail = link->blocks[1];
  bool stands_alone = true;
  ir::each_instruction(tail, [&](const Instruction& instruction) {
    for (Value operand : instruction.operands) stands_alone &= !defined.contains(operand);
  });
  return stands_alone && ends_in_branch(tail) ? &tail : nullptr;
}

void cut_chains(Module& module, ir::Block& block) {
  const ir::Block before = std::exchange(block, {});
  Builder b(module, block);
  for (Instruction* statement : before) {
    b.span = statement->span;
    ir::Block* tail = statement->is(Op::if_) ? tail_of({&statement, 1}) : nullptr;
    for (; tail != nullptr; tail = tail_of(statement->blocks[0])) {
      Value flag = b.var("undecided", b.types().scalar(Scalar::boolean));
      b.keep(*statement);
      ir::Block rest = std::exchange(*tail, b.gather([&] { b.store(flag, b.boolean(true)); }));
      Value condition = b.load(flag);
      statement = b.gather([&] { b.if_(condition, {}); }).back();
      statement->blocks[0] = std::move(rest);
    }
    b.keep(*statement);
  }
  for (Instruction* statement : block) {
    for (ir::Block& inner : statement->blocks) cut_chains(module, inner);
  }
}

}  // namespace

void shorten_chains(Module& module) {
  for (Function* function : ir::functions_of(module)) {
    const std::size_t before = module.instruction_count();
    cut_chains(module, function->body);
    // That every branch of a chain returns no longer shows.
    if (module.instruction_count() > before && function->result != nullptr &&
        !is_jump(function->body.back()->op)) {
      Builder b(module, function->body);
      b.return_(b.zero(function->result));
    }
  }
}

}  // namespace quire::passes
