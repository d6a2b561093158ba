#include "analysis/ranges/inductions.hpp"

namespace quire::analysis {

using ir::Op;

Inductions::Inductions(Terms& terms, Paths& paths, Locals& locals,
                       const std::vector<Locals::Cell>& written)
    : terms_(terms), paths_(paths), locals_(locals), entry_(locals.path), mark_(terms.size()) {
  for (const Locals::Cell cell : written) {
    const TermId first = locals[cell];
    locals.forget(cell);
    carried_.push_back({cell, first, locals[cell]});
  }
}

void Inductions::count(Locals::Cell counter, u32 step, u32 turns) {
  const auto found = std::ranges::find(carried_, counter, &Carried::cell);
  const TermId done = terms_.unknown(turns - 1);
  const TermId stride = terms_.constant(step);
  const TermId value =
      terms_.apply(Op::add, found->first, terms_.apply(Op::multiply, done, stride));
  locals_.write(counter, value);
  count_ = {counter, done, terms_.apply(Op::add, value, stride)};
  carried_.erase(found);
}

void Inductions::close() {
  std::vector<std::optional<TermId>> steps;
  steps.reserve(carried_.size());
  for (const Carried& carried : carried_)
    steps.push_back(offset_from(carried.in_turn, locals_[carried.cell]));
  // A `continue` may go round without stepping the counter.
  const bool is_counted = count_ && locals_[count_->cell] == count_->next;
  const TermId turns = is_counted ? count_->turns : turns_done(steps);
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    std::optional<TermId> values = shrinking_values(carried_[i]);
    if (const std::optional step = steps[i])
      values = terms_.apply(Op::add, carried_[i].first, terms_.apply(Op::multiply, *step, turns));
    if (values) terms_.define(carried_[i].in_turn, paths_.narrow(*values, entry_));
  }
}

/// `term - base`, if that is the same in every turn.
std::optional<TermId> Inductions::offset_from(TermId base, TermId term) {
  if (term == base) return terms_.constant(0);
  const Term sum = terms_[term];
  if (sum.kind != Term::Kind::operation || (sum.op != Op::add && sum.op != Op::subtract)) return {};
  auto [moving, fixed, unused] = sum.operands;
  if (sum.op == Op::add && !terms_.is_settled_before(fixed, mark_)) std::swap(moving, fixed);
  if (!terms_.is_settled_before(fixed, mark_)) return {};
  const std::optional inner = offset_from(base, moving);
  return inner ? std::optional(terms_.apply(sum.op, *inner, fixed)) : std::nullopt;
}

/// Every comparison that a turn must pass to go round bounds the turns, if it is of an induction.
TermId Inductions::turns_done(const std::vector<std::optional<TermId>>& steps) {
  TermId turns = terms_.unknown();
  for (const Comparison& test : paths_.comparisons(locals_.path, entry_)) {
    if (test.op == Op::not_equal && !terms_.is_settled_before(test.other, mark_)) continue;
    for (std::size_t i = 0; i < carried_.size(); ++i) {
      const std::optional step = steps[i];
      const std::optional lead =
          step ? offset_from(carried_[i].in_turn, test.subject) : std::nullopt;
      if (!step || !lead) continue;
      const TermId start = terms_.apply(Op::add, carried_[i].first, *lead);
      const TermId most =
          terms_.make({Term::Kind::turns, test.op, test.is_signed, 0, {start, test.other, *step}});
      turns = terms_.apply(Op::min, turns, most);
    }
  }
  return turns;
}

/// For an unsigned variable that is only ever halved, or the like.
std::optional<TermId> Inductions::shrinking_values(const Carried& carried) {
  const Term next = terms_[locals_[carried.cell]];
  const bool shrinks = next.kind == Term::Kind::operation && !next.is_signed &&
                       (next.op == Op::shift_right || next.op == Op::divide) &&
                       next.operands[0] == carried.in_turn;
  if (!shrinks) return {};
  return terms_.apply(Op::min, terms_.unknown(), carried.first);
}

}  // namespace quire::analysis
