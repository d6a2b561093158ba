#include "analysis/cells.hpp"

#include <utility>

namespace quire::analysis {

Cells::Id Cells::add(u32 count) {
  cells_.resize(cells_.size() + count);
  return static_cast<Id>(cells_.size() - count);
}

void Cells::define(Id cell, Interval interval, Id source) {
  cells_[cell] = {interval, source, ++clock_};
}

void Cells::write(Id cell, Interval interval) {
  change(cell, interval);
  define(cell, interval);
}

void Cells::narrow(Id cell, Interval interval) {
  constexpr u32 most_copies = 8;
  for (u32 copies = 0; copies < most_copies; ++copies) {
    const Cell& own = cells_[cell];
    const Interval both = overlap(own.interval, interval);
    if (!both.is_empty()) change(cell, both);
    if (own.source == none || cells_[own.source].written > own.written) return;
    cell = own.source;
  }
}

void Cells::undo(Mark mark) {
  for (; log_.size() > mark; log_.pop_back())
    cells_[log_.back().first].interval = log_.back().second;
}

void Cells::arrive(Meeting& meeting) {
  ++meeting.arrivals;
  ++clock_;
  changes_brought_ += log_.size() - meeting.start;
  for (const auto& [cell, replaced] : std::span(log_).subspan(meeting.start)) {
    if (std::exchange(cells_[cell].brought, clock_) != clock_)
      meeting.changes.emplace_back(cell, cells_[cell].interval);
  }
}

void Cells::resume(Meeting& meeting) {
  undo(meeting.start);
  auto& changes = meeting.changes;
  std::ranges::sort(changes, {}, &std::pair<Id, Interval>::first);
  for (auto next = changes.begin(); next != changes.end();) {
    const Id cell = next->first;
    Interval all = no_numbers;
    u32 paths = 0;
    for (; next != changes.end() && next->first == cell; ++next, ++paths)
      all = hull(all, next->second);
    change(cell, paths < meeting.arrivals ? hull(all, cells_[cell].interval) : all);
  }
}

void Cells::change(Id cell, Interval interval) {
  Interval& held = cells_[cell].interval;
  if (held != interval) log_.emplace_back(cell, std::exchange(held, interval));
}

}  // namespace quire::analysis
