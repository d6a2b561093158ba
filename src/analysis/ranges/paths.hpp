// The conditions that have held on the way to an instruction, and what they tell of a term.
#pragma once

#include "analysis/ranges/terms.hpp"

namespace quire::analysis {

/// It never changes, and a longer one has a greater id. 0 has no conditions.
using PathId = u32;

/// `subject op other` holds.
struct Comparison {
  TermId subject;
  ir::Op op;
  bool is_signed;
  TermId other;
};

class Paths {
 public:
  explicit Paths(Terms& terms) : terms_(terms), steps_(1) {}

  /// A path that is already very long learns nothing more.
  PathId assume(PathId path, TermId condition, bool truth);
  /// The longest that both start with.
  [[nodiscard]] PathId common_start(PathId a, PathId b) const;

  /// These take the part of `path` that comes after `start`. Each comparison comes both ways round.
  [[nodiscard]] std::vector<Comparison> comparisons(PathId path, PathId start = 0) const;
  TermId condition_of(PathId path, PathId start = 0);
  /// The same value, less what the conditions rule out. It looks `depth` operations deep.
  TermId narrow(TermId term, PathId path, PathId start = 0, u32 depth = u32_max);

  /// `select`, with each side narrowed by the condition.
  TermId choose(TermId if_false, TermId if_true, TermId condition);

  /// How many terms it has looked at.
  [[nodiscard]] u64 work() const { return work_; }

 private:
  struct Step {
    PathId before = 0;
    u32 length = 0;
    TermId condition = Terms::nothing;
    std::vector<Comparison> comparisons{};
  };
  struct Narrowing;

  void add_comparisons(std::vector<Comparison>& all, TermId condition, bool truth) const;
  TermId narrow(TermId term, Narrowing& by, u32 depth);

  Terms& terms_;
  std::vector<Step> steps_;
  u64 work_ = 0;
};

/// How deep to look into a value where paths meet. Most such values are in no index, and must cost
/// little.
inline constexpr u32 depth_at_meetings = 3;

}  // namespace quire::analysis
