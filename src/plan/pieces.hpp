// Cuts a box of workgroups into pieces that each touch few pages of each array, and tells those in
// the interior from the rest.
#pragma once

#include "plan/pages.hpp"
#include "plan/reach.hpp"

namespace quire::plan {

struct Piece {
  Box box;
  bool interior = false;
  /// By resource, the numbers of those that it may touch. Nothing is said of an array with one
  /// page.
  std::vector<IntervalSet> pages{};
};

/// What a piece must keep to.
struct Allowance {
  /// How many pages of each resource.
  using Counts = std::vector<u32>;

  /// The first of `choices` that is enough, or else their number.
  [[nodiscard]] std::size_t choice_for(std::span<const IntervalSet> pages) const;

  /// There are several only where the device has too few bindings for the most of each at once.
  std::vector<Counts> choices;
  /// The resources that stay in range and in one page in the interior, where the rest keep to
  /// the first choice. Empty if there is no interior.
  std::vector<bool> inside{};
  /// In the interior a row is a whole number of blocks, each of so many workgroups.
  u64 block_groups = 1;
};

class Slicer {
 public:
  Slicer(const Program& program, const Job& job, std::span<const Paging> pagings, Reach& reach);

  /// The axes, from that along which a slab touches least.
  [[nodiscard]] const std::array<std::size_t, 3>& axes() const { return axes_; }
  std::vector<IntervalSet> pages_at(const Box& box);

  struct Result {
    std::vector<Piece> pieces{};
    /// Whether they cover the box. If not, this is a workgroup that needs more than the allowance,
    /// or else nothing if there are too many pieces.
    bool is_whole = false;
    std::optional<Box> too_wide{};
    /// By resource, how many pieces its allowance has ended.
    std::vector<u64> blame{};
  };
  Result slice(const Box& box, const Allowance& allowance, u64 most_pieces);

 private:
  bool fits(const Box& box);
  bool is_interior(const Box& box);
  u64 longest(const Box& box, std::size_t axis, bool (Slicer::*holds)(const Box&));
  u64 before_interior(const Box& box, std::size_t axis);
  bool slice_along(const Box& box, std::size_t depth);
  u64 take_interior(const Box& box, std::size_t axis);
  u64 take_general(const Box& box, std::size_t axis, bool stops_at_interior);

  const Program& program_;
  const Job& job_;
  std::span<const Paging> pagings_;
  Reach& reach_;
  std::array<std::size_t, 3> axes_{2, 1, 0};

  // Of the call in hand.
  const Allowance* allowance_ = nullptr;
  u64 most_pieces_ = 0;
  Result result_;
};

}  // namespace quire::plan
