// Runs a kernel on terms in place of numbers: each branch and each loop's body once, and each call
// anew.
#pragma once

#include "analysis/parts.hpp"
#include "analysis/ranges/paths.hpp"

namespace quire::analysis {

struct Trace {
  /// An `element` of a runtime-sized array, each time that it is met.
  struct Element {
    const ir::Instruction* instruction;
    TermId index;
    PathId path;
  };
  /// The same for a comparison of two u32 for their order, in a function that leads to an element.
  /// Other functions are not traced at every call.
  struct Test {
    const ir::Instruction* instruction;
    std::array<TermId, 2> sides;
  };

  /// The same for an atomic addition or subtraction, but for one in a loop whose turns vary.
  struct Addition {
    const ir::Instruction* instruction;
    /// Of its element, if it is in a runtime-sized array.
    TermId index;
    TermId amount;
    PathId path;
  };

  std::vector<Element> elements;
  std::vector<Test> tests;
  std::vector<Addition> additions;
};

/// Nothing if that takes more work than `budget`, or nests too deep.
std::optional<Trace> trace(const ir::Module& module, Functions functions, const Facts& facts,
                           Terms& terms, Paths& paths, u64 budget);

inline bool is_runtime_element(const ir::Instruction& instruction) {
  if (!instruction.is(ir::Op::element)) return false;
  const ir::Type& whole = *instruction.operands[0]->type;
  return whole.is_pointer() && whole.element->runtime_sized;
}

}  // namespace quire::analysis
