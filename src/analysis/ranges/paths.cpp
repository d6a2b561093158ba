#include "analysis/ranges/paths.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

constexpr u32 longest_path = 64;
/// Of one condition, and the operations to look through for them.
constexpr std::size_t most_learnt = 32;
constexpr std::size_t most_condition_parts = 64;

}  // namespace

struct Paths::Narrowing {
  std::vector<Comparison> comparisons;
  /// No earlier term can be made from a subject.
  TermId first_subject = u32_max;
  std::unordered_map<TermId, TermId> done{};
};

PathId Paths::assume(PathId path, TermId condition, bool truth) {
  if (steps_[path].length == longest_path || terms_[condition].kind == Term::Kind::unknown)
    return path;
  Step step{path, steps_[path].length + 1, truth ? condition : terms_.negation(condition)};
  add_comparisons(step.comparisons, condition, truth);
  steps_.push_back(std::move(step));
  return static_cast<PathId>(steps_.size() - 1);
}

void Paths::add_comparisons(std::vector<Comparison>& all, TermId condition, bool truth) const {
  std::vector<std::pair<TermId, bool>> parts{{condition, truth}};
  for (std::size_t i = 0; i < std::min(parts.size(), most_condition_parts); ++i) {
    const auto [id, holds] = parts[i];
    const Term& term = terms_[id];
    const auto [a, b, c] = term.operands;
    if (term.kind != Term::Kind::operation || all.size() >= most_learnt) continue;
    if (term.op == (holds ? Op::bit_and : Op::bit_or)) {
      parts.insert(parts.end(), {{a, holds}, {b, holds}});
    } else if (term.op == Op::select && terms_.constant_of(holds ? a : b) == (holds ? 0U : 1U)) {
      parts.insert(parts.end(), {{c, holds}, {holds ? b : a, holds}});
    } else if (term.op == Op::logical_not) {
      parts.emplace_back(a, !holds);
    } else if (is_comparison(term.op)) {
      const Op op = holds ? term.op : opposite_of(term.op);
      if (!terms_.constant_of(a)) all.push_back({a, op, term.is_signed, b});
      if (!terms_.constant_of(b)) all.push_back({b, mirror_of(op), term.is_signed, a});
    }
  }
}

PathId Paths::common_start(PathId a, PathId b) const {
  while (a != b) {
    PathId& later = a > b ? a : b;
    later = steps_[later].before;
  }
  return a;
}

std::vector<Comparison> Paths::comparisons(PathId path, PathId start) const {
  std::vector<Comparison> all;
  for (; path > start; path = steps_[path].before)
    all.insert(all.end(), steps_[path].comparisons.begin(), steps_[path].comparisons.end());
  return all;
}

TermId Paths::condition_of(PathId path, PathId start) {
  if (path <= start) return terms_.constant(1);
  ++work_;
  const Step& step = steps_[path];
  if (step.before <= start) return step.condition;
  return terms_.apply(Op::bit_and, condition_of(step.before, start), step.condition);
}

TermId Paths::narrow(TermId term, PathId path, PathId start, u32 depth) {
  Narrowing by{comparisons(path, start)};
  for (const Comparison& one : by.comparisons)
    by.first_subject = std::min(by.first_subject, one.subject);
  return narrow(term, by, depth);
}

TermId Paths::narrow(TermId id, Narrowing& by, u32 depth) {
  if (id < by.first_subject || id == Terms::nothing) return id;
  if (const auto found = by.done.find(id); found != by.done.end()) return found->second;
  work_ += 1 + by.comparisons.size() / 8;
  Term term = terms_[id];
  for (TermId& operand : term.operands) {
    if (depth > 0) operand = narrow(operand, by, depth - 1);
  }
  TermId result = term == terms_[id] ? id : terms_.make(term);
  for (const auto& [subject, op, is_signed, other] : by.comparisons) {
    if (subject == id)
      result = terms_.make({Term::Kind::narrowed, op, is_signed, 0, {result, other}});
  }
  return by.done[id] = result;
}

TermId Paths::choose(TermId if_false, TermId if_true, TermId condition) {
  if (if_false == if_true) return if_true;
  const auto side = [&](TermId value, bool truth) {
    Narrowing by;
    add_comparisons(by.comparisons, condition, truth);
    by.first_subject = by.comparisons.empty() ? u32_max : 0;
    return narrow(value, by, depth_at_meetings);
  };
  const TermId otherwise = side(if_false, false);
  return terms_.select(otherwise, side(if_true, true), condition);
}

}  // namespace quire::analysis
