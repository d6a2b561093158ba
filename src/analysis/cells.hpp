// What is known at one point of a walk through code: an interval for each cell, which is a
// component of a value or of a local variable. Changes are logged, so that a branch costs only as
// much as it changes.
#pragma once

#include "analysis/interval.hpp"

namespace quire::analysis {

class Cells {
 public:
  using Id = u32;
  static constexpr Id none = u32_max;

  /// A place in the log.
  using Mark = std::size_t;

  /// Where paths that parted at `start` come together.
  struct Meeting {
    Mark start;
    u32 arrivals = 0;
    std::vector<std::pair<Id, Interval>> changes{};
  };

  /// Gives the first of them.
  Id add(u32 count);
  Interval operator[](Id cell) const { return cells_[cell].interval; }

  /// For a cell that comes into scope. `source` is one that it is equal to.
  void define(Id cell, Interval interval, Id source = none);
  void write(Id cell, Interval interval);
  /// Learns the same of the cells that it is still equal to.
  void narrow(Id cell, Interval interval);

  [[nodiscard]] Mark mark() const { return log_.size(); }
  void undo(Mark mark);
  void arrive(Meeting& meeting);
  /// Goes on with what holds on all the paths that arrived.
  void resume(Meeting& meeting);

  /// Many paths that each bring many changes would take more than linear time.
  [[nodiscard]] u64 changes_brought() const { return changes_brought_; }

 private:
  struct Cell {
    Interval interval{};
    Id source = none;
    /// When the walk last passed a write of it, on any path.
    u64 written = 0;
    u64 brought = 0;
  };

  void change(Id cell, Interval interval);

  std::vector<Cell> cells_;
  /// What each change replaced.
  std::vector<std::pair<Id, Interval>> log_;
  u64 clock_ = 0;
  u64 changes_brought_ = 0;
};

}  // namespace quire::analysis
