// A load whose index moves by the same step in each turn of a loop stays in range for several turns
// if it starts far enough from the array's end. One test then serves for them all.
#pragma once

#include "analysis/turn.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

class Sweep {
 public:
  /// Those among a turn's fetches. What is built here and by `allowance` goes before the loop.
  static std::vector<Sweep> find(Builder& builder, const analysis::Turn& turn);

  /// The first of some turns passes if its index, less `first`, is below `count`.
  struct Allowance {
    Value first;
    Value count;

    Value admits(Builder& builder, Value index) const;
  };
  Allowance allowance(Builder& b, u32 turns) const;

  /// The index so many turns after one that was admitted, in a form that cannot wrap round, from
  /// which a driver makes constant offsets. Null unless the step is a constant.
  Value index_after(Builder& builder, Value index, u32 turns) const;

  /// Of a runtime-sized array.
  Value element;
  /// A u32, which may stand for a negative number.
  Value step;
};

}  // namespace quire::passes
