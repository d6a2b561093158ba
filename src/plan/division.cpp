#include "plan/division.hpp"

#include <ranges>

#include "plan/merging.hpp"
#include "plan/reach.hpp"

namespace quire::plan {

namespace {

/// An array counts as needed whole once the thinnest slab reaches this much of it.
constexpr double nearly_all = 0.9;
/// A grid with fewer slabs may well reach that with each, and a small array is then sent anyway.
constexpr u64 fewest_telling_slabs = 4;
constexpr u64 small_array_bytes = 16 * mebibyte;

class Divider {
 public:
  Divider(const Program& program, const Job& job, const parts::Chunks& chunks)
      : program_(program), job_(job), grid_(job.grid()), homes_(job.bound.size()) {
    reach_.look_at_values();
    for (u32 r = 0; r < job.bound.size(); ++r) {
      const auto found = chunks.find(job.bound[r].name);
      if (found == chunks.end() || found->second.size() < 2) continue;
      chunked_.push_back(r);
      // An output's chunks are best made whole, each by one part.
      const std::pair rank(found->second.size(), program.facts().resources[r].written);
      if (rank <= std::pair(starts_.size(), program.facts().resources[lead_].written)) continue;
      lead_ = r;
      starts_ = found->second;
    }
  }

  std::vector<parts::Part> run() {
    if (grid_.volume() == 0) return {};
    std::vector<u64> edges{0, grid_.end[axis_]};
    if (!chunked_.empty()) {
      choose_axis();
      refuse_what_is_needed_whole();
      edges = find_edges();
    }
    std::vector<parts::Part> all;
    std::vector<IntervalSet> taken(homes_.size());
    std::vector<bool> is_shared(homes_.size());
    for (std::size_t i = 1; i < edges.size(); ++i) {
      const Box box = grid_.slab(axis_, edges[i - 1], edges[i]);
      parts::Part& part = all.emplace_back(parts::Part{{box.first, box.end}, {}});
      for (u32 r = 0; r < homes_.size(); ++r) {
        const IntervalSet& elements = reach_.at(box)[r].elements;
        part.reach[job_.bound[r].name] = stretches_of(r, elements);
        is_shared[r] = is_shared[r] || !(taken[r] & elements).empty();
        taken[r] |= elements;
      }
    }
    for (u32 r = 0; r < homes_.size() && all.size() > 1 && !program_.are_notes(r); ++r)
      check_mergeable(program_, job_, r, is_shared[r]);
    return all;
  }

 private:
  [[nodiscard]] u64 stride(u32 r) const { return program_.resources()[r].array->stride; }

  [[nodiscard]] Box middle_slab(std::size_t axis, u64 thickness) const {
    const u64 first = (grid_.end[axis] - thickness) / 2;
    return grid_.slab(axis, first, first + thickness);
  }

  void choose_axis() {
    u64 least = ~u64{0};
    for (const std::size_t axis : {2U, 1U, 0U}) {
      const Box slab = middle_slab(axis, divide_up(grid_.end[axis], starts_.size()));
      u64 bytes = 0;
      for (const u32 r : chunked_) bytes += reach_.at(slab)[r].elements.count() * stride(r);
      if (bytes >= least || grid_.end[axis] == 1) continue;
      least = bytes;
      axis_ = axis;
    }
  }

  void refuse_what_is_needed_whole() {
    const Box slab = middle_slab(axis_, 1);
    for (const u32 r : chunked_) {
      const Job::Bound& bound = job_.bound[r];
      const bool is_telling =
          grid_.end[axis_] >= fewest_telling_slabs || bound.bytes > small_array_bytes;
      const auto count = static_cast<double>(reach_.at(slab)[r].elements.count());
      if (!is_telling || count < nearly_all * bound.length) continue;
      fail("'{}' cannot be cut, as {}. Give it as one chunk, if each part may have all of it.",
           bound.name, reach_.widest_access(r, slab));
    }
  }

  /// Where the grid passes into each of the leading array's chunks, if it goes through them in
  /// order, and otherwise evenly.
  std::vector<u64> find_edges() {
    const u64 end = grid_.end[axis_];
    std::vector<u64> edges{0};
    for (const u64 start : std::span(starts_).subspan(1)) {
      const auto still_reaches_back = [&](u64 first) {
        const IntervalSet& rest = reach_.at(grid_.slab(axis_, first, end))[lead_].elements;
        return rest.count_below(static_cast<i64>(start / stride(lead_))) > 0;
      };
      const auto slabs = std::views::iota(edges.back(), end);
      const u64 edge = *std::ranges::partition_point(slabs, still_reaches_back);
      if (edge > edges.back() && edge < end) edges.push_back(edge);
    }
    if (const u64 wanted = std::min<u64>(starts_.size(), end); 2 * edges.size() <= wanted) {
      edges.resize(wanted);
      for (u64 i = 0; i < wanted; ++i) edges[i] = i * end / wanted;
    }
    edges.push_back(end);
    return edges;
  }

  [[nodiscard]] std::vector<parts::Stretch> stretches_of(u32 r, const IntervalSet& elements) const {
    const Resource& resource = program_.resources()[r];
    if (!resource.array || resource.header_bytes > 0) return {{0, job_.bound[r].bytes}};
    std::vector<parts::Stretch> stretches;
    for (const auto [low, high] : elements)
      stretches.emplace_back(static_cast<u64>(low) * stride(r),
                             static_cast<u64>(high + 1) * stride(r));
    return stretches;
  }

  const Program& program_;
  const Job& job_;
  Box grid_;
  std::vector<Home> homes_;
  Reach reach_{program_, job_, homes_};
  /// The resources that have several chunks, and the one whose chunks the parts follow.
  std::vector<u32> chunked_;
  u32 lead_ = 0;
  std::vector<u64> starts_;
  std::size_t axis_ = 0;
};

}  // namespace

std::vector<parts::Part> divide(const Program& program, const Job& job,
                                const parts::Chunks& chunks) {
  return Divider(program, job, chunks).run();
}

}  // namespace quire::plan
