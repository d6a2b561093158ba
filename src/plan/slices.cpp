#include "plan/slices.hpp"

namespace quire::plan {

namespace {

namespace parameter = passes::parameter;

std::array<u32, 3> unfolded(const step::Dispatch& dispatch, const passes::Shape& shape) {
  if (shape.layout != passes::Layout::line) return dispatch.blocks.value();
  return {dispatch.parameters[parameter::blocks], 1, 1};
}

u64 volume_of(std::array<u32, 3> sides) { return u64{sides[0]} * sides[1] * sides[2]; }

}  // namespace

u64 blocks_in(const step::Dispatch& dispatch, const passes::Shape& shape) {
  return volume_of(unfolded(dispatch, shape));
}

step::Dispatch slice_of(const step::Dispatch& whole, const passes::Shape& shape, u64 done,
                        u64 most) {
  const std::array sides = unfolded(whole, shape);
  const u32 block_groups = shape.merge * shape.repeats;
  step::Dispatch slice = whole;
  std::vector<u32>& words = slice.parameters;

  // Whole layers, or else whole rows, or else part of a row.
  std::array<u32, 3> extent{};
  u32 skipped_groups = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto first = static_cast<u32>(done % sides[axis]);
    extent[axis] = static_cast<u32>(std::clamp<u64>(most, 1, sides[axis] - first));
    if (axis == 0) skipped_groups = first * block_groups;
    words[parameter::first + axis] += axis == 0 ? skipped_groups : first;
    done /= sides[axis];
    most = extent[axis] == sides[axis] ? most / sides[axis] : 1;
  }
  words[parameter::count] =
      std::min(words[parameter::count] - skipped_groups, extent[0] * block_groups);
  words[parameter::blocks] = extent[0];

  if (shape.layout == passes::Layout::line) {
    const u64 rows = divide_up(extent[0], whole.blocks.value()[0]);
    extent = {narrow<u32>(divide_up(extent[0], rows)), narrow<u32>(rows), 1};
  }
  words[parameter::row] = extent[0];
  slice.blocks = extent;
  slice.threads = whole.threads / volume_of(whole.blocks.value()) * volume_of(extent);
  return slice;
}

}  // namespace quire::plan
