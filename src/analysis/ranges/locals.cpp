#include "analysis/ranges/locals.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// Where more paths meet, all that any has written is unknown.
constexpr std::size_t most_arrivals = 32;

template <class T>
void sort_and_thin(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

void Locals::write(Cell cell, TermId value) {
  ++work_;
  log_.emplace_back(cell, std::exchange(cells_[cell].value, value));
}

void Locals::arrive(Meeting& meeting) {
  Meeting::Arrival arrival{path, {}};
  for (const auto& [cell, replaced] : std::span(log_).subspan(meeting.log_size)) {
    if (cell < meeting.cell_count) arrival.changes.emplace_back(cell, (*this)[cell]);
  }
  work_ += log_.size() - meeting.log_size;
  sort_and_thin(arrival.changes);
  meeting.arrivals.push_back(std::move(arrival));
}

void Locals::rewind(const Meeting& meeting) {
  for (; log_.size() > meeting.log_size; log_.pop_back())
    cells_[log_.back().first].value = log_.back().second;
  path = meeting.start;
}

bool Locals::resume(const Meeting& meeting, TermId condition) {
  rewind(meeting);
  const std::vector<Meeting::Arrival>& arrivals = meeting.arrivals;
  if (arrivals.empty()) return false;
  std::vector<Cell> changed;
  path = arrivals[0].path;
  for (const Meeting::Arrival& arrival : arrivals) {
    path = paths_.common_start(path, arrival.path);
    for (const auto& [cell, value] : arrival.changes) changed.push_back(cell);
  }
  sort_and_thin(changed);
  for (const Cell cell : changed) {
    if (arrivals.size() > most_arrivals) {
      forget(cell);
    } else if (arrivals.size() == 2 && condition != Terms::nothing) {
      write(cell, branch_result(cell, value_on(arrivals[1], cell), value_on(arrivals[0], cell),
                                condition));
    } else {
      write(cell, any_arrival(meeting, cell));
    }
  }
  return true;
}

TermId Locals::value_on(const Meeting::Arrival& arrival, Cell cell) const {
  const auto found = std::ranges::lower_bound(arrival.changes, std::pair(cell, Terms::nothing));
  return found != arrival.changes.end() && found->first == cell ? found->second : (*this)[cell];
}

TermId Locals::branch_result(Cell cell, TermId if_false, TermId if_true, TermId condition) {
  if (!cells_[cell].is_bool) return paths_.choose(if_false, if_true, condition);
  // `&&` and `||` leave their left side in the variable.
  if (if_false == condition) if_false = terms_.constant(0);
  if (if_true == condition) if_true = terms_.constant(1);
  return terms_.select(if_false, if_true, condition);
}

TermId Locals::any_arrival(const Meeting& meeting, Cell cell) {
  const TermId first = value_on(meeting.arrivals[0], cell);
  const auto agrees = [&](const auto& arrival) { return value_on(arrival, cell) == first; };
  if (std::ranges::all_of(meeting.arrivals, agrees)) return first;
  TermId result = Terms::nothing;
  for (const Meeting::Arrival& arrival : meeting.arrivals) {
    // A path may have had conditions that were not kept, so those that were do not prove it taken.
    const TermId possible = paths_.condition_of(arrival.path, meeting.start);
    const TermId taken = terms_.apply(Op::bit_and, possible, terms_.unknown(1));
    const TermId value =
        paths_.narrow(value_on(arrival, cell), arrival.path, meeting.start, depth_at_meetings);
    result = terms_.select(result, value, taken);
  }
  return result;
}

}  // namespace quire::analysis
