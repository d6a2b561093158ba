#include "analysis/ranges/interval_set.hpp"

namespace quire::analysis {

IntervalSet::IntervalSet(std::vector<Interval> intervals) : parts_(std::move(intervals)) {
  std::erase_if(parts_, [](Interval part) { return part.is_empty(); });
  if (parts_.size() < 2) return;
  std::ranges::sort(parts_, {}, &Interval::low);
  auto last = parts_.begin();
  for (const Interval next : parts_) {
    if (next.low > last->high + 1) *++last = next;
    last->high = std::max(last->high, next.high);
  }
  parts_.erase(last + 1, parts_.end());
}

Interval IntervalSet::hull() const {
  return empty() ? no_numbers : Interval{parts_.front().low, parts_.back().high};
}

u64 IntervalSet::count() const { return count_below(INT64_MAX); }

u64 IntervalSet::count_below(i64 number) const {
  u64 count = 0;
  for (const Interval part : parts_) count += overlap(part, {part.low, number - 1}).count();
  return count;
}

i64 IntervalSet::at(u64 rank) const {
  auto part = begin();
  for (; rank >= part->count(); ++part) rank -= part->count();
  return part->low + static_cast<i64>(rank);
}

bool IntervalSet::has(i64 number) const {
  return std::ranges::any_of(parts_, [&](Interval part) { return part.has(number); });
}

void IntervalSet::coarsen(std::size_t most) {
  if (size() <= most) return;
  std::vector<Interval> gaps = (IntervalSet({hull()}) - *this).parts_;
  std::ranges::stable_sort(gaps, {}, &Interval::count);
  gaps.resize(size() - most);
  *this |= IntervalSet(std::move(gaps));
}

IntervalSet operator|(const IntervalSet& a, const IntervalSet& b) {
  std::vector<Interval> all;
  all.reserve(a.size() + b.size());
  all.insert(all.end(), a.begin(), a.end());
  all.insert(all.end(), b.begin(), b.end());
  return IntervalSet(std::move(all));
}

IntervalSet operator&(const IntervalSet& a, const IntervalSet& b) {
  IntervalSet both;
  for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();) {
    if (const Interval part = overlap(*x, *y); !part.is_empty()) both.parts_.push_back(part);
    ++(x->high < y->high ? x : y);
  }
  return both;
}

IntervalSet operator-(const IntervalSet& a, const IntervalSet& b) {
  IntervalSet outside;
  outside.parts_.emplace_back();
  for (const Interval part : b) {
    outside.parts_.back().high = part.low - 1;
    outside.parts_.push_back({.low = part.high + 1});
  }
  return a & outside;
}

}  // namespace quire::analysis
