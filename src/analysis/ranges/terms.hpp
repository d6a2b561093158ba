// Makes terms. Two that are made alike are one, and so stand for one value: what is learnt of a
// term holds wherever it is used. Each unknown is therefore a term of its own.
#pragma once

#include <unordered_map>

#include "analysis/ranges/ranges.hpp"

namespace quire::analysis {

class Terms {
 public:
  static constexpr TermId nothing = 0;

  Terms() : nodes_(1) {}

  [[nodiscard]] const Term& operator[](TermId id) const { return nodes_[id].term; }
  /// Also the id of the next.
  [[nodiscard]] TermId size() const { return static_cast<TermId>(nodes_.size()); }
  [[nodiscard]] std::optional<u32> constant_of(TermId id) const;
  /// Whether all its unknowns were made before `mark`.
  [[nodiscard]] bool is_settled_before(TermId id, TermId mark) const {
    return nodes_[id].newest_unknown < mark;
  }

  /// An unknown, if it would be too deep.
  TermId make(const Term& term);
  TermId constant(u32 bits) { return make({.kind = Term::Kind::constant, .number = bits}); }
  TermId unknown(u32 highest = u32_max);
  TermId load(const Column& column, TermId index);
  /// Whether so many more would leave some for the sizes that matter most.
  [[nodiscard]] bool can_spare_columns(u64 count) const;
  TermId apply(ir::Op op, TermId a, TermId b, bool is_signed = false);
  TermId select(TermId if_false, TermId if_true, TermId condition);
  TermId negation(TermId condition) { return apply(ir::Op::logical_not, condition, constant(0)); }

  /// Tells, once a whole loop has been seen, the values that an unknown of it takes.
  void define(TermId unknown, TermId values) { nodes_[unknown].definition = values; }

  /// With only the terms that these need.
  [[nodiscard]] Ranges ranges_of(std::vector<Access> accesses) const;

 private:
  class Extraction;

  struct Node {
    Term term{};
    u32 depth = 0;
    TermId newest_unknown = nothing;
    TermId definition = nothing;
  };
  struct Hash {
    std::size_t operator()(const Term& term) const;
  };

  std::vector<Node> nodes_;
  std::unordered_map<Term, TermId, Hash> ids_;
  std::vector<Column> columns_;
};

}  // namespace quire::analysis
