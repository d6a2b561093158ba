#include "analysis/ranges/terms.hpp"

#include "analysis/ranges/word_sets.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

/// These bound recursion. The second counts through the definitions of unknowns.
constexpr u32 most_term_depth = 128;
constexpr u32 most_defined_depth = 256;
/// The words of resources that a plan may have to look at.
constexpr std::size_t most_columns = 256;

}  // namespace

std::size_t Terms::Hash::operator()(const Term& term) const {
  u64 hash = u64{term.number} << 16 | static_cast<u64>(term.kind) << 8 | static_cast<u64>(term.op);
  for (const TermId operand : term.operands) hash = (hash ^ operand) * 0x9e37'79b9'7f4a'7c15;
  return static_cast<std::size_t>(hash ^ hash >> 32);
}

std::optional<u32> Terms::constant_of(TermId id) const {
  const Term& term = (*this)[id];
  return term.kind == Term::Kind::constant ? std::optional(term.number) : std::nullopt;
}

TermId Terms::make(const Term& term) {
  Node node{term};
  for (const TermId operand : term.operands) {
    node.depth = std::max(node.depth, nodes_[operand].depth + 1);
    node.newest_unknown = std::max(node.newest_unknown, nodes_[operand].newest_unknown);
  }
  if (node.depth > most_term_depth) return unknown();
  const auto [place, is_new] = ids_.try_emplace(term, size());
  if (is_new) nodes_.push_back(node);
  return place->second;
}

TermId Terms::unknown(u32 highest) {
  if (highest == 0) return constant(0);
  nodes_.push_back(
      {.term = {.kind = Term::Kind::unknown, .number = highest}, .newest_unknown = size()});
  return size() - 1;
}

TermId Terms::load(const Column& column, TermId index) {
  const auto number = static_cast<u32>(std::ranges::find(columns_, column) - columns_.begin());
  if (number == most_columns) return unknown();
  if (number == columns_.size()) columns_.push_back(column);
  return make({.kind = Term::Kind::load, .number = number, .operands = {index}});
}

bool Terms::can_spare_columns(u64 count) const {
  return columns_.size() + count <= most_columns - most_columns / 8;
}

TermId Terms::apply(Op op, TermId a, TermId b, bool is_signed) {
  const std::optional x = constant_of(a);
  const std::optional y = constant_of(b);
  if (x && y) {
    const Interval result = results_of(op, is_signed, {*x, *x}, {*y, *y}, {}).hull();
    if (result.is_exact()) return constant(static_cast<u32>(result.low));
  }
  if (op == Op::add || op == Op::multiply) {
    const u32 neutral = op == Op::add ? 0 : 1;
    if (x == neutral || y == neutral) return x == neutral ? b : a;
  }
  const bool minds_sign =
      op == Op::divide || op == Op::remainder || op == Op::shift_right || op >= Op::less;
  return make({Term::Kind::operation, op, is_signed && minds_sign, 0, {a, b}});
}

TermId Terms::select(TermId if_false, TermId if_true, TermId condition) {
  if (if_false == if_true) return if_true;
  if (const std::optional known = constant_of(condition)) return *known != 0 ? if_true : if_false;
  return make({Term::Kind::operation, Op::select, false, 0, {if_false, if_true, condition}});
}

class Terms::Extraction {
 public:
  Extraction(const Terms& terms, Ranges& ranges)
      : terms_(terms), ranges_(ranges), copies_(terms.size(), not_copied) {
    ranges.terms = {{}, {.kind = Term::Kind::unknown, .number = u32_max}};
    copies_[nothing] = nothing;
  }

  TermId copy(TermId id, u32 depth = 0) {
    if (copies_[id] != not_copied) return copies_[id];
    if (depth > most_defined_depth) return anything;
    const Node& node = terms_.nodes_[id];
    if (node.definition != nothing) {
      // A loop's bound may be made from its own counter.
      copies_[id] = anything;
      return copies_[id] = copy(node.definition, depth + 1);
    }
    Term term = node.term;
    for (TermId& operand : term.operands) operand = copy(operand, depth + 1);
    if (term.kind == Term::Kind::load) term.number = place_of(terms_.columns_[term.number]);
    ranges_.terms.push_back(term);
    return copies_[id] = static_cast<TermId>(ranges_.terms.size() - 1);
  }

 private:
  static constexpr TermId anything = 1;
  static constexpr TermId not_copied = u32_max;

  u32 place_of(const Column& column) {
    std::vector<Column>& columns = ranges_.columns;
    const auto place = static_cast<u32>(std::ranges::find(columns, column) - columns.begin());
    if (place == columns.size()) columns.push_back(column);
    return place;
  }

  const Terms& terms_;
  Ranges& ranges_;
  std::vector<TermId> copies_;
};

Ranges Terms::ranges_of(std::vector<Access> accesses) const {
  Ranges ranges;
  Extraction extraction(*this, ranges);
  for (Access& access : accesses) access.index = extraction.copy(access.index);
  ranges.index_columns = ranges.columns.size();
  for (Access& access : accesses) access.guard = extraction.copy(access.guard);
  ranges.accesses = std::move(accesses);
  return ranges;
}

}  // namespace quire::analysis
