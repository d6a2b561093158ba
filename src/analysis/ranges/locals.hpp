// What the scalars of variables hold as a kernel is traced, and how paths that meet combine them.
// Changes are logged, so a branch costs what it writes and not what there is.
#pragma once

#include "analysis/ranges/paths.hpp"

namespace quire::analysis {

class Locals {
 public:
  using Cell = u32;

  /// Where paths that started together come together again.
  struct Meeting {
    struct Arrival {
      PathId path;
      /// By cell.
      std::vector<std::pair<Cell, TermId>> changes;
    };

    PathId start;
    std::size_t log_size;
    /// Later cells are out of scope there.
    Cell cell_count;
    std::vector<Arrival> arrivals{};
  };

  Locals(Terms& terms, Paths& paths) : terms_(terms), paths_(paths) {}

  [[nodiscard]] Cell size() const { return static_cast<Cell>(cells_.size()); }
  void add(TermId value, bool is_bool) { cells_.push_back({value, is_bool}); }
  [[nodiscard]] TermId operator[](Cell cell) const { return cells_[cell].value; }
  void write(Cell cell, TermId value);
  /// Gives it a new unknown.
  void forget(Cell cell) { write(cell, terms_.unknown(cells_[cell].is_bool ? 1 : u32_max)); }

  /// The conditions under which the cells hold what they do.
  PathId path = 0;

  [[nodiscard]] Meeting start_meeting() const { return {path, log_.size(), size()}; }
  void arrive(Meeting& meeting);
  /// Goes back to where its paths started.
  void rewind(const Meeting& meeting);
  /// Goes on from all the arrivals, if there are any. With a `condition`, the first of two came if
  /// and only if it held.
  bool resume(const Meeting& meeting, TermId condition = Terms::nothing);

  /// How many changes it has looked at.
  [[nodiscard]] u64 work() const { return work_; }

 private:
  struct Held {
    TermId value;
    bool is_bool;
  };

  [[nodiscard]] TermId value_on(const Meeting::Arrival& arrival, Cell cell) const;
  TermId branch_result(Cell cell, TermId if_false, TermId if_true, TermId condition);
  TermId any_arrival(const Meeting& meeting, Cell cell);

  Terms& terms_;
  Paths& paths_;
  std::vector<Held> cells_;
  /// What each write replaced.
  std::vector<std::pair<Cell, TermId>> log_;
  u64 work_ = 0;
};

}  // namespace quire::analysis
