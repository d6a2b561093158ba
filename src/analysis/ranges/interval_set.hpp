// A set of integers, as the intervals that it is made of.
#pragma once

#include <vector>

#include "analysis/interval.hpp"

namespace quire::analysis {

class IntervalSet {
 public:
  IntervalSet() = default;
  /// In any order. They may overlap, or be empty.
  explicit IntervalSet(std::vector<Interval> intervals);
  IntervalSet(i64 low, i64 high) : IntervalSet(std::vector{Interval{low, high}}) {}

  bool operator==(const IntervalSet&) const = default;

  /// They ascend, with a gap after each.
  [[nodiscard]] auto begin() const { return parts_.begin(); }
  [[nodiscard]] auto end() const { return parts_.end(); }
  [[nodiscard]] std::size_t size() const { return parts_.size(); }
  [[nodiscard]] bool empty() const { return parts_.empty(); }

  [[nodiscard]] Interval hull() const;
  /// How many integers it has.
  [[nodiscard]] u64 count() const;
  /// How many of them are less than `number`.
  [[nodiscard]] u64 count_below(i64 number) const;
  /// The one that has so many below it.
  [[nodiscard]] i64 at(u64 rank) const;
  [[nodiscard]] bool has(i64 number) const;

  /// Fills in the narrowest gaps, until it has no more intervals than `most`.
  void coarsen(std::size_t most);

  friend IntervalSet operator|(const IntervalSet& a, const IntervalSet& b);
  friend IntervalSet operator&(const IntervalSet& a, const IntervalSet& b);
  friend IntervalSet operator-(const IntervalSet& a, const IntervalSet& b);
  IntervalSet& operator|=(const IntervalSet& other) { return *this = *this | other; }

 private:
  std::vector<Interval> parts_;
};

}  // namespace quire::analysis
