// The values that a loop's variables take, from what one turn does to them.
#pragma once

#include "analysis/ranges/locals.hpp"

namespace quire::analysis {

class Inductions {
 public:
  /// Gives each cell that the loop writes an unknown, for what it holds when some turn starts.
  Inductions(Terms& terms, Paths& paths, Locals& locals, const std::vector<Locals::Cell>& written);

  /// For a loop that is known to do its work at most `turns` times, as a cell steps from a
  /// constant.
  void count(Locals::Cell counter, u32 step, u32 turns);

  /// Defines the unknowns that it can, once the locals are as a turn leaves them for the next.
  void close();

 private:
  struct Carried {
    Locals::Cell cell;
    TermId first;
    TermId in_turn;
  };

  struct Count {
    Locals::Cell cell;
    TermId turns;
    /// What the cell holds after a turn that has stepped it.
    TermId next;
  };

  std::optional<TermId> offset_from(TermId base, TermId term);
  TermId turns_done(const std::vector<std::optional<TermId>>& steps);
  std::optional<TermId> shrinking_values(const Carried& carried);

  Terms& terms_;
  Paths& paths_;
  Locals& locals_;
  PathId entry_;
  /// What is settled before this is the same in every turn.
  TermId mark_;
  std::vector<Carried> carried_;
  std::optional<Count> count_;
};

}  // namespace quire::analysis
