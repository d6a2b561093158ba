#include "plan/pieces.hpp"

namespace quire::plan {

namespace {

/// The first `count` workgroups along an axis.
Box start_of(const Box& box, std::size_t axis, u64 count) {
  return box.slab(axis, box.first[axis], box.first[axis] + count);
}

/// The last number from `yes` up to `no` that passes, if those that pass come first.
u64 last_passing(u64 yes, u64 no, const auto& passes) {
  while (no - yes > 1) {
    const u64 middle = yes + (no - yes) / 2;
    (passes(middle) ? yes : no) = middle;
  }
  return yes;
}

}  // namespace

std::size_t Allowance::choice_for(std::span<const IntervalSet> pages) const {
  const auto is_enough = [&](const Counts& counts) {
    return std::ranges::equal(pages, counts, std::less_equal(), &IntervalSet::count);
  };
  return static_cast<std::size_t>(std::ranges::find_if(choices, is_enough) - choices.begin());
}

Slicer::Slicer(const Program& program, const Job& job, std::span<const Paging> pagings,
               Reach& reach)
    : program_(program), job_(job), pagings_(pagings), reach_(reach) {
  const Box grid = job.grid();
  const Box middle = middle_of(grid);
  std::array<u64, 3> bytes{~u64{0}, ~u64{0}, ~u64{0}};
  for (const std::size_t axis : axes_) {
    if (grid.extent(axis) <= 1) continue;
    const std::vector<Reach::Touch>& touches =
        reach.at(grid.slab(axis, middle.first[axis], middle.end[axis]));
    bytes[axis] = 0;
    for (u32 r = 0; r < touches.size(); ++r) {
      if (const auto& array = program.resources()[r].array)
        bytes[axis] += touches[r].elements.hull().count() * array->stride;
    }
  }
  std::ranges::stable_sort(axes_, {}, [&](std::size_t axis) { return bytes[axis]; });
}

std::vector<IntervalSet> Slicer::pages_at(const Box& box) {
  std::vector<IntervalSet> all(pagings_.size());
  for (u32 r = 0; r < all.size(); ++r) {
    const Paging& paging = pagings_[r];
    if (paging.pages == 1) continue;
    std::vector<Interval> pages;
    for (const auto [low, high] : reach_.at(box)[r].elements)
      pages.push_back(
          {(low + paging.offset) >> paging.shift, (high + paging.offset) >> paging.shift});
    all[r] = IntervalSet(std::move(pages));
    all[r].coarsen(most_runs(program_));
  }
  return all;
}

Slicer::Result Slicer::slice(const Box& box, const Allowance& allowance, u64 most_pieces) {
  allowance_ = &allowance;
  most_pieces_ = most_pieces;
  result_ = {.blame = std::vector<u64>(pagings_.size())};
  result_.is_whole = slice_along(box, 0);
  return std::move(result_);
}

bool Slicer::fits(const Box& box) {
  return allowance_->choice_for(pages_at(box)) < allowance_->choices.size();
}

bool Slicer::is_interior(const Box& box) {
  const u32 width = program_.entry_point().workgroup_size[0];
  for (const analysis::LengthTest& test : program_.facts().length_tests) {
    if (!test.index.over(box, width).is_within({0, i64{job_.bound[test.resource].length} - 1}))
      return false;
  }
  const std::vector pages = pages_at(box);
  for (u32 r = 0; r < pages.size(); ++r) {
    const bool is_inside = allowance_->inside[r];
    if (pages[r].count() > (is_inside ? 1 : allowance_->choices[0][r])) return false;
    if (is_inside && !reach_.at(box)[r].stays_in_range) return false;
  }
  return true;
}

/// How many slabs from the start of the box hold together.
u64 Slicer::longest(const Box& box, std::size_t axis, bool (Slicer::*holds)(const Box&)) {
  const auto passes = [&](u64 count) { return (this->*holds)(start_of(box, axis, count)); };
  if (passes(box.extent(axis))) return box.extent(axis);
  return passes(1) ? last_passing(1, box.extent(axis), passes) : 0;
}

/// How many slabs, and at least one, come before the interior starts again.
u64 Slicer::before_interior(const Box& box, std::size_t axis) {
  const u64 unit = axis == 0 ? allowance_->block_groups : 1;
  const auto is_outside = [&](u64 skipped) {
    const u64 first = box.first[axis] + skipped;
    const u64 end = std::min(first + unit, job_.grid().end[axis]);
    return end - first < unit || !is_interior(box.slab(axis, first, end));
  };
  for (u64 skipped = 1; skipped < box.extent(axis); skipped *= 2) {
    if (!is_outside(skipped)) return last_passing(skipped / 2, skipped, is_outside) + 1;
  }
  return box.extent(axis);
}

bool Slicer::slice_along(const Box& box, std::size_t depth) {
  const std::size_t axis = axes_[depth % axes_.size()];
  const bool has_interior =
      depth == 0 && !allowance_->inside.empty() && box.extent(0) >= allowance_->block_groups;
  for (Box rest = box; rest.extent(axis) > 0;) {
    if (result_.pieces.size() >= most_pieces_) return false;
    u64 count = has_interior ? take_interior(rest, axis) : 0;
    if (count == 0) count = take_general(rest, axis, has_interior);
    if (count == 0 && start_of(rest, axis, 1).volume() == 1) {
      result_.too_wide = start_of(rest, axis, 1);
      return false;
    }
    if (count == 0) {
      // As thick as the other axes could make it fit, which for a transpose gives square tiles.
      const Box line = start_of(start_of(rest, (axis + 1) % 3, 1), (axis + 2) % 3, 1);
      count = depth < axes_.size() ? std::max<u64>(longest(line, axis, &Slicer::fits), 1) : 1;
      if (!slice_along(start_of(rest, axis, count), depth + 1)) return false;
    }
    rest.first[axis] += count;
  }
  return true;
}

/// These two give how many slabs they have made pieces of.
u64 Slicer::take_interior(const Box& box, std::size_t axis) {
  const Box found = start_of(box, axis, longest(box, axis, &Slicer::is_interior));
  const Box blocks = start_of(found, 0, round_down(found.extent(0), allowance_->block_groups));
  if (blocks.volume() == 0) return 0;
  const std::vector pages = pages_at(found);
  result_.pieces.push_back({blocks, true, pages});
  if (axis != 0 && blocks != found)
    result_.pieces.push_back({found.slab(0, blocks.end[0], found.end[0]), false, pages});
  return blocks.extent(axis);
}

u64 Slicer::take_general(const Box& box, std::size_t axis, bool stops_at_interior) {
  const u64 fitting = longest(box, axis, &Slicer::fits);
  if (fitting < box.extent(axis)) {
    const std::vector pages = pages_at(start_of(box, axis, fitting + 1));
    for (u32 r = 0; r < pages.size(); ++r)
      result_.blame[r] += pages[r].count() > allowance_->choices[0][r] ? 1 : 0;
  }
  if (fitting == 0) return 0;
  const Box found = start_of(box, axis, fitting);
  std::vector pages = pages_at(found);
  const u64 count = stops_at_interior ? before_interior(found, axis) : fitting;
  result_.pieces.push_back({start_of(box, axis, count), false, std::move(pages)});
  return count;
}

}  // namespace quire::plan
