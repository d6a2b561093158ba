// How soon each value in one turn of a loop can be known, and the test that counts the turns.
#pragma once

#include <unordered_map>

#include "analysis/footprint.hpp"

namespace quire::analysis {

enum class Timing : std::uint8_t {
  /// The same in every turn, and harmless to work out even if no turn runs.
  invariant,
  /// It need not wait for earlier turns, if the test's position is different in each of them.
  early,
  late,
};

/// A local i32 or u32 to which each turn adds an invariant, or from which it subtracts one.
struct Induction {
  ir::Value variable;
  ir::Op op;
  ir::Value step;
};

/// A comparison that lets the loop go on while `position` has not reached `bound`.
struct CountingTest {
  /// The `if` that leaves the loop, whose condition may have other terms.
  ir::Value exit;
  ir::Value comparison;
  bool result_to_go_on;
  /// An induction plus invariants, so that it moves by the same step, modulo 2^32.
  ir::Value position;
  Induction induction;
  ir::Value bound;
  bool rises;
  /// Whether the loop goes on at the bound itself.
  bool inclusive;
};

class Turn {
 public:
  /// `code` is a whole turn, in which no local variable is loaded where a store has settled what
  /// it holds. So an induction's loads give the value that it had at the start.
  Turn(const ir::Block& code, const Footprints& footprints, Footprint footprint);

  [[nodiscard]] Timing timing_of(ir::Value value) const { return facts_of(value).timing; }
  /// For an early value, the longest chain of fetches that it must wait for.
  [[nodiscard]] u32 level_of(ir::Value value) const { return facts_of(value).level; }
  /// The early loads from resources, and the early calls that make some.
  [[nodiscard]] const ir::Values& fetches() const { return fetches_; }
  [[nodiscard]] const std::vector<Induction>& inductions() const { return inductions_; }
  /// The induction that `value` is a load of, or null.
  [[nodiscard]] const Induction* loaded_by(ir::Value value) const;
  [[nodiscard]] const std::optional<CountingTest>& test() const { return test_; }

 private:
  struct ValueFacts {
    Timing timing = Timing::invariant;
    u32 level = 0;
    bool is_fetch = false;
  };

  [[nodiscard]] ValueFacts facts_of(ir::Value value) const;
  [[nodiscard]] bool is_invariant(ir::Value value) const {
    return timing_of(value) == Timing::invariant;
  }
  [[nodiscard]] bool can_move(const ir::Instruction& instruction) const;
  [[nodiscard]] bool reads_resource(const ir::Instruction& instruction) const;
  void classify(const ir::Block& code, bool is_likely);
  void find_inductions(const ir::Block& code);
  void find_own_loads(const ir::Block& code);
  [[nodiscard]] bool are_equal(ir::Value a, ir::Value b, u32 steps) const;
  [[nodiscard]] const Induction* followed_by(ir::Value position) const;
  [[nodiscard]] std::optional<CountingTest> test_in(ir::Value exit, ir::Value condition,
                                                    bool to_go_on, u32 depth) const;

  const Footprints& footprints_;
  Footprint footprint_;
  /// What is not here was made before the loop.
  std::unordered_map<ir::Value, ValueFacts> values_;
  ir::Values fetches_;
  std::vector<Induction> inductions_;
  std::optional<CountingTest> test_;
  /// Loads of an element that no earlier turn can have stored to, as in `y[i] += x[i]`.
  std::unordered_set<ir::Value> own_loads_;
};

}  // namespace quire::analysis
