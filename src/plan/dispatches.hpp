// Cuts a job's grid into dispatches that give the right answer, whatever the tuning.
//
// There are two kinds of shape. A general one tests every index, and binds as many pages of each
// array as one workgroup can touch. The interior one serves where it is proved enough: there an
// array that is indexed narrowly has one page, and no test.
#pragma once

#include <functional>

#include "plan/pieces.hpp"
#include "plan/tuning.hpp"

namespace quire::plan {

struct Dispatch {
  /// Which of its cut's.
  std::size_t shape = 0;
  std::array<u32, 3> blocks{};
  /// For each resource, the numbers of the pages that are bound.
  std::vector<IntervalSet> pages;
  /// The words of the shader's uniform.
  std::vector<u32> parameters;
  /// How many of the author's workgroups it runs.
  double groups = 1;
};

struct Cut {
  /// The general ones, and last the interior one.
  std::vector<passes::Shape> shapes;
  std::vector<Dispatch> dispatches;
};

/// It remembers what one box needed, so that the next has the same shapes.
class Cutter {
 public:
  Cutter(const Program& program, const Job& job, const std::vector<Home>& homes,
         std::span<const Paging> pagings, const Capabilities& device, const Tuning& tuning,
         Reach& reach);

  /// `windows` has the elements that the device holds of each streamed array. Throws if the device
  /// has too few bindings.
  Cut cut(const Box& box, std::span<const IntervalSet> windows = {});

 private:
  void shape_blocks();
  void choose_interior();
  [[nodiscard]] bool can_preload(u32 r) const;
  [[nodiscard]] passes::Shape shape(const Allowance::Counts& counts, bool interior = false) const;

  std::vector<Piece> pieces_of(const Box& box);
  void allow_for(const Box& workgroup);
  bool widen(const std::vector<u64>& blame);
  void fill_up(Piece& piece, const Allowance::Counts& counts);
  [[nodiscard]] Dispatch dispatch_for(const Piece& piece, const passes::Shape& shape,
                                      std::span<const IntervalSet> windows) const;
  void tile(Dispatch tile, const Box& box, std::vector<Dispatch>& dispatches) const;

  const Program& program_;
  const Job& job_;
  const std::vector<Home>& homes_;
  std::span<const Paging> pagings_;
  const Capabilities& device_;
  const Tuning& tuning_;
  Reach& reach_;
  /// Without its resources.
  passes::Shape blocks_;
  /// Nothing if one piece serves for any box.
  std::optional<Slicer> slicer_;
  Allowance allowance_;
  /// By resource, the most that its pages have made.
  std::vector<u32> runs_;
  /// By resource, in the whole grid. Only a tailored job is looked at: for another, a new length
  /// would often take a new shader.
  std::vector<bool> stays_in_range_;
};

/// It bounds the memory of a plan.
inline constexpr u64 most_dispatches = u64{1} << 20;

/// Throws if one pass may not have so many.
void check_dispatch_count(const Job& job, u64 count);

/// Throws if the device has too few bindings for `shape`. `why` explains an array's pages.
void check_slots(const Program& program, const passes::Shape& shape, const Capabilities& device,
                 const std::function<std::string(u32)>& why);

}  // namespace quire::plan
