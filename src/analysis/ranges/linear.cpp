#include "analysis/ranges/linear.hpp"

#include <cstdlib>

namespace quire::analysis {

using ir::Op;

Linear Linear::by_group(u32 width) const {
  const i64 last = per_thread * (width - 1);
  return {per_group, 0, low + std::min<i64>(last, 0), high + std::max<i64>(last, 0)};
}

Interval Linear::over(const Box& box, u32 width) const {
  const Linear all = by_group(width);
  return {per_group * static_cast<i64>(box.first[0]) + all.low,
          per_group * static_cast<i64>(box.end[0] - 1) + all.high};
}

std::optional<Linear> hull(const Linear& a, const Linear& b, u32 width) {
  if (a.per_group != b.per_group) return std::nullopt;
  if (a.per_thread != b.per_thread) return hull(a.by_group(width), b.by_group(width), width);
  return Linear{a.per_group, a.per_thread, std::min(a.low, b.low), std::max(a.high, b.high)};
}

namespace {

using Form = std::optional<Linear>;

/// Keeps every product of two terms, or of one and an id, within 64 bits.
constexpr i64 largest_term = (i64{1} << 31) - 1;
constexpr i64 largest_step = i64{1} << 30;

Form bounded(const Form& v) {
  const bool fits = v &&
                    std::max(std::abs(v->per_group), std::abs(v->per_thread)) <= largest_step &&
                    std::max(-v->low, v->high) <= largest_term;
  return fits ? v : std::nullopt;
}

Form between(i64 low, i64 high) { return Linear{0, 0, low, high}; }

std::optional<i64> exactly(const Form& v) {
  if (!v || v->per_group != 0 || v->per_thread != 0 || v->low != v->high) return {};
  return v->low;
}

Form scaled(const Form& v, i64 factor) {
  if (!v) return {};
  const auto [low, high] = std::minmax({v->low * factor, v->high * factor});
  return Linear{v->per_group * factor, v->per_thread * factor, low, high};
}

Form sum(const Form& a, const Form& b) {
  if (!a || !b) return {};
  return Linear{a->per_group + b->per_group, a->per_thread + b->per_thread, a->low + b->low,
                a->high + b->high};
}

Form operation_form(const Term& term, const Form& left, const Form& right, u32 width) {
  const Op op = term.op;
  const std::optional a = exactly(left);
  const std::optional b = exactly(right);
  if (op == Op::add) return sum(left, right);
  if (op == Op::subtract) return sum(left, scaled(right, -1));
  if (op == Op::negate) return scaled(left, -1);
  if (op == Op::multiply && a) return scaled(right, *a);
  if (op == Op::multiply && b) return scaled(left, *b);
  if (op == Op::select) return left && right ? hull(*left, *right, width) : std::nullopt;
  // What follows does not hold modulo 2^32, so it needs constants that have not wrapped.
  if (!b || *b < 0) return {};
  if (op == Op::shift_left && *b < 31) return scaled(left, i64{1} << *b);
  if (op == Op::bit_and || (op == Op::min && !term.is_signed)) return between(0, *b);
  if (op == Op::remainder && *b > 0) return between(term.is_signed ? 1 - *b : 0, *b - 1);
  return {};
}

Form form_of(const Term& term, const Form& left, const Form& right, u32 width) {
  const auto as_signed = static_cast<std::int32_t>(term.number);
  switch (term.kind) {
    case Term::Kind::constant: return between(as_signed, as_signed);
    case Term::Kind::unknown: return between(0, term.number);
    case Term::Kind::thread: return Linear{0, 1, 0, 0};
    case Term::Kind::group: return term.number == 0 ? Form({1, 0, 0, 0}) : std::nullopt;
    case Term::Kind::narrowed: return left;
    case Term::Kind::operation: return operation_form(term, left, right, width);
    default: return {};
  }
}

}  // namespace

std::vector<Form> linear_forms(const Terms& terms, u32 width) {
  std::vector<Form> forms(terms.size());
  for (TermId id = 0; id < terms.size(); ++id) {
    const Term& term = terms[id];
    forms[id] = bounded(form_of(term, forms[term.operands[0]], forms[term.operands[1]], width));
  }
  return forms;
}

}  // namespace quire::analysis
