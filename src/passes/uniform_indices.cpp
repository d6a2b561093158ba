// lavapipe runs the rest of a loop's turn after all threads have left it, and masks a load only if
// it has an address for each thread. An index that the loop's own test kept in range is then
// anything at all, and the process crashes. So each gains a zero that seems to be the thread's own.

#include "passes/passes.hpp"

namespace quire::passes {

void scatter_uniform_indices(Module& module) {
  const Type* word = module.types().scalar(Scalar::u32);
  Value zero = Builder(module).global(
      "own_zero", module.types().pointer(Space::private_, word, ir::Access::read_write));
  ir::rewrite(module, [&](Builder& b, Instruction& element) {
    if (!element.is(Op::element) || !ir::binding_of(&element)) return &element;
    Value& index = element.operands[1];
    if (!index->is(Op::constant))
      index = b.apply(Op::add, {index, b.convert(index->type, b.load(zero))});
    return &element;
  });

  Function& entry = *module.entry;
  ir::Block prologue;
  Builder b(module, prologue);
  Value thread = input_of(b, entry, "thread", ir::Input::local_invocation_index);
  Value blocks = b.part(input_of(b, entry, "blocks", ir::Input::num_workgroups), 2);
  // The driver cannot tell that a running grid is never empty.
  b.store(zero, b.apply(Op::select, {b.word(0), thread, b.apply(Op::equal, {blocks, b.word(0)})}));
  entry.body.insert(entry.body.begin(), prologue.begin(), prologue.end());
}

}  // namespace quire::passes
