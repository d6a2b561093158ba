#include "wgsl/rules/uniformity_variables.hpp"

#include <bit>

namespace quire::wgsl::uniformity {

Variables::Variables(Graph& graph, u32 count)
    : graph_(graph), height_(static_cast<u32>(std::bit_width(count))) {}

Node Variables::get(u32 variable) const {
  Version version = current_;
  for (u32 height = height_; height > 0; --height) {
    version = versions_[version][variable >> (height - 1) & 1];
  }
  return version;
}

void Variables::set(u32 variable, Node node) { current_ = with(current_, height_, variable, node); }

Variables::Version Variables::save() {
  first_unsaved_ = static_cast<Version>(versions_.size());
  return current_;
}

void Variables::arrive(Join& join) {
  const Version arriving = save();
  join.merged = join.is_reached ? merge(join.merged, join.latest, arriving, height_) : arriving;
  join.latest = arriving;
  join.is_reached = true;
}

Variables::Version Variables::add(Halves halves) {
  versions_.push_back(halves);
  return static_cast<Version>(versions_.size() - 1);
}

Variables::Version Variables::with(Version version, u32 height, u32 variable, Node node) {
  if (height == 0) return node;
  Halves halves = versions_[version];
  Version& half = halves[variable >> (height - 1) & 1];
  half = with(half, height - 1, variable, node);
  if (version < first_unsaved_) return add(halves);
  versions_[version] = halves;
  return version;
}

Variables::Version Variables::merge(Version merged, Version known, Version arriving, u32 height) {
  // What one path has not declared is out of scope where they meet.
  if (merged == 0 || arriving == 0) return 0;
  if (arriving == known || arriving == merged) return merged;
  if (height == 0) return graph_.either(merged, arriving);
  Halves halves{};
  for (std::size_t side = 0; side < 2; ++side) {
    halves[side] = merge(versions_[merged][side], versions_[known][side], versions_[arriving][side],
                         height - 1);
  }
  if (halves == versions_[merged]) return merged;
  return halves == versions_[arriving] ? arriving : add(halves);
}

}  // namespace quire::wgsl::uniformity
