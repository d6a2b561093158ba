#include "analysis/ranges/ranges.hpp"

#include "analysis/ranges/word_sets.hpp"

namespace quire::analysis {

namespace {

/// After those of the three axes.
constexpr std::size_t thread_bit = 3;

}  // namespace

Evaluation::Evaluation(const Ranges& ranges, JobValues job)
    : ranges_(ranges), job_(std::move(job)), values_(ranges.terms.size()), ids_(values_.size()) {
  for (TermId id = 0; id < values_.size(); ++id) {
    const Term& term = ranges.terms[id];
    for (const TermId operand : term.operands) ids_[id] |= ids_[operand];
    if (term.kind == Term::Kind::group) ids_[id].set(term.number);
    if (term.kind == Term::Kind::thread) ids_[id].set(thread_bit);
    if (ids_[id].any()) {
      moving_.push_back(id);
    } else {
      values_[id] = value_of(term, {}, {});
    }
  }
}

void Evaluation::move_to(const Box& box, Interval threads) {
  Ids changed = ~Ids();
  if (const std::optional last = std::exchange(place_, Place{box, threads})) {
    for (std::size_t axis = 0; axis < thread_bit; ++axis)
      changed[axis] = box != box.slab(axis, last->box.first[axis], last->box.end[axis]);
    changed[thread_bit] = threads != last->threads;
  }
  for (const TermId id : moving_) {
    if ((ids_[id] & changed).any()) values_[id] = value_of(ranges_.terms[id], box, threads);
  }
}

bool Evaluation::loads_across_an_end() const {
  return std::ranges::any_of(moving_, [&](TermId id) {
    const Term& term = ranges_.terms[id];
    if (term.kind != Term::Kind::load) return false;
    const Interval indices = values_[term.operands[0]].hull();
    const i64 length = job_.lengths[ranges_.columns[term.number].resource];
    return indices.low < length && length <= indices.high;
  });
}

IntervalSet Evaluation::value_of(const Term& term, const Box& box, Interval threads) const {
  const u32 number = term.number;
  const IntervalSet& a = values_[term.operands[0]];
  const IntervalSet& b = values_[term.operands[1]];
  const IntervalSet& c = values_[term.operands[2]];
  switch (term.kind) {
    case Term::Kind::nothing: break;
    case Term::Kind::constant: return {number, number};
    case Term::Kind::unknown: return {0, number};
    case Term::Kind::thread: return IntervalSet({overlap(threads, {0, number})});
    case Term::Kind::group:
      return {static_cast<i64>(box.first[number]), static_cast<i64>(box.end[number]) - 1};
    case Term::Kind::groups:
      if (!job_.groups) return IntervalSet({any_word});
      return {(*job_.groups)[number], (*job_.groups)[number]};
    case Term::Kind::length: return {job_.lengths[number], job_.lengths[number]};
    case Term::Kind::load: return loaded(number, a);
    case Term::Kind::operation: return results_of(term.op, term.is_signed, a, b, c);
    case Term::Kind::truncated: return whole_parts_of(a);
    case Term::Kind::narrowed: return those_satisfying(term.op, term.is_signed, a, b);
    case Term::Kind::turns: return {0, most_turns(term.op, term.is_signed, a, b, c)};
  }
  return {};
}

IntervalSet Evaluation::loaded(u32 column, const IntervalSet& indices) const {
  const Column& place = ranges_.columns[column];
  const i64 length = place.stride == 0 ? 1 : job_.lengths[place.resource];
  // Out of range a load gives zero, and the index may be an i32.
  IntervalSet words;
  if (indices.hull().high >= std::min(length, i64{INT32_MAX} + 1)) words = {0, 0};
  for (const Interval elements : indices& IntervalSet(0, length - 1))
    words |= job_.contents(column, elements);
  words.coarsen(most_intervals);
  return words;
}

}  // namespace quire::analysis
