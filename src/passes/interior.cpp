#include <unordered_map>

#include "passes/passes.hpp"

namespace quire::passes {

void assume_interior(Module& module, const analysis::Facts& facts) {
  std::unordered_map<u32, bool> results;
  for (const analysis::LengthTest& test : facts.length_tests)
    results[test.instruction] = test.result_in_range;
  ir::rewrite(module, [&](Builder& b, Instruction& instruction) {
    const auto found = results.find(instruction.id);
    return found == results.end() ? &instruction : b.let("length_test", b.boolean(found->second));
  });
}

}  // namespace quire::passes
