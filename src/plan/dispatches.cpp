#include "plan/dispatches.hpp"

#include <algorithm>

namespace quire::plan {

namespace {

using analysis::Linear;
using passes::Layout;
using passes::Shape;

constexpr i64 never = i64{1} << 40;

i64 floor_divide(i64 a, i64 b) { return a / b - (a % b < 0 ? 1 : 0); }

/// A range of indices that moves with the workgroup, against the array that it is in.
struct Track {
  Linear reach;
  i64 length = 0;
  Paging paging{};

  [[nodiscard]] i64 page_elements() const { return i64{1} << paging.shift; }
  [[nodiscard]] i64 low(i64 group) const { return reach.per_group * group + reach.low; }
  [[nodiscard]] i64 high(i64 group) const { return reach.per_group * group + reach.high; }

  [[nodiscard]] u32 page_of(i64 index) const {
    const i64 page = (std::max<i64>(index, 0) + paging.offset) >> paging.shift;
    return static_cast<u32>(std::clamp<i64>(page, 0, paging.pages - 1));
  }

  /// The index just past `page`.
  [[nodiscard]] i64 page_end(u32 page) const {
    return page + 1 >= paging.pages ? never : (page + 1) * page_elements() - paging.offset;
  }

  /// The first workgroup to reach `index` or beyond.
  [[nodiscard]] i64 first_reaching(i64 index) const {
    if (reach.per_group == 0 || index == never) return reach.high >= index ? 0 : never;
    return floor_divide(index - 1 - reach.high, reach.per_group) + 1;
  }

  /// The first workgroup to stay at or beyond `index`.
  [[nodiscard]] i64 first_within(i64 index) const {
    return reach.per_group == 0 ? never : floor_divide(index - 1 - reach.low, reach.per_group) + 1;
  }

  /// The most pages that one workgroup touches.
  [[nodiscard]] u32 straddle() const {
    if (reach.per_group == 0) return page_of(reach.high) - page_of(reach.low) + 1;
    const i64 step = reach.per_group;
    const bool in_step =
        page_elements() % step == 0 && floor_divide(reach.low + paging.offset, step) ==
                                           floor_divide(reach.high + paging.offset, step);
    const i64 pages = in_step ? 1 : floor_divide(reach.high - reach.low - 1, page_elements()) + 2;
    return static_cast<u32>(std::min<i64>(pages, paging.pages));
  }

  /// Whether some workgroups are likely to stay in range and in one page.
  [[nodiscard]] bool has_interior() const {
    if (reach.per_group == 0) return reach.low >= 0 && reach.high < length && straddle() == 1;
    return 2 * (reach.high - reach.low) < (paging.pages > 1 ? page_elements() : length);
  }
};

class Cutter {
 public:
  Cutter(const Program& program, const Job& job, const std::vector<Home>& homes,
         std::span<const Paging> pagings, const Capabilities& device, const Tuning& tuning)
      : program_(program), job_(job), pagings_(pagings), device_(device), tracks_(homes.size()) {
    cut_.general.checked = job.checked;
    shape_blocks(tuning);
    for (u32 r = 0; r < homes.size(); ++r) {
      const auto reach =
          program.resources()[r].array ? reach_of(program, job, homes, r) : std::nullopt;
      const i64 reachable = program.facts().resources[r].signed_index ? i64{1} << 31 : never;
      if (reach) tracks_[r] = {*reach, std::min<i64>(job.bound[r].length, reachable), pagings[r]};
      cut_.general.resources.push_back(general_shape(r, homes[r]));
    }
    shape_interior(tuning);
  }

  Cut run(GroupRange range) {
    check_slots(program_, cut_.general, device_,
                [&](u32 r) { return why_not_windowed(program_, job_, r); });
    if (!job_.groups) {
      cut_.dispatches.push_back(dispatch(false, 0));
      return std::move(cut_);
    }
    const auto end = static_cast<i64>(std::min<u64>(range.end, (*job_.groups)[0]));
    for (auto first = static_cast<i64>(range.first);
         first < end && std::ranges::min(*job_.groups) > 0;) {
      const i64 inside = (std::min(interior_end(first), end) - first) / per_block() * per_block();
      const i64 count =
          inside > 0
              ? inside
              : std::min({pages_end(cut_.general, first), next_interior(first), end}) - first;
      tile(dispatch(inside > 0, first), first, count);
      first += count;
    }
    return std::move(cut_);
  }

 private:
  [[nodiscard]] i64 per_block() const { return i64{cut_.general.merge} * cut_.general.repeats; }

  /// Takes as much of what the tuning asks for as the kernel cannot tell from its own workgroups.
  void shape_blocks(const Tuning& tuning) {
    Shape& shape = cut_.general;
    const bool is_line = job_.groups && (*job_.groups)[1] == 1 && (*job_.groups)[2] == 1;
    shape.layout = is_line ? Layout::line : job_.groups ? Layout::box : Layout::indirect;
    if (program_.facts().cooperates || !job_.groups) return;

    const auto [x, y, z] = program_.entry_point().workgroup_size;
    shape.merge = std::min(
        {tuning.merge, device_.workgroup_invocations / (x * y * z), device_.workgroup_size[0] / x});
    if (!program_.facts().has_private_state) shape.repeats = tuning.repeats;
  }

  [[nodiscard]] passes::ResourceShape general_shape(u32 r, const Home& home) const {
    const Paging& paging = pagings_[r];
    const u32 pages = tracks_[r] ? tracks_[r]->straddle() : paging.pages;
    return {
        .pages = pages,
        .page_shift = pages > 1 ? paging.shift : 0,
        .offset = pages < paging.pages || paging.offset != 0 || home.kind == Home::Kind::streamed,
        .split_header = paging.split_header,
        .shares = home.shares,
        .immediate = home.kind == Home::Kind::immediate,
        .addressing = paging.addressing};
  }

  /// Whether each invocation reads one element, that nothing it has done can have changed.
  [[nodiscard]] bool can_preload(u32 r) const {
    const analysis::ResourceFacts& facts = program_.facts().resources[r];
    return facts.read && !facts.atomic && !facts.written_before_read[r] && facts.reach &&
           facts.reach->low == facts.reach->high && facts.reach->per_thread > 0;
  }

  void shape_interior(const Tuning& tuning) {
    cut_.interior = cut_.general;
    cut_.interior.interior = true;
    bool crosses_pages = false;
    for (u32 r = 0; r < tracks_.size(); ++r) {
      if (!tracks_[r] || !tracks_[r]->has_interior()) continue;
      passes::ResourceShape& shape = cut_.interior.resources[r];
      shape.pages = 1;
      shape.page_shift = 0;
      shape.offset |= pagings_[r].pages > 1;
      shape.guarded = false;
      shape.preloaded = cut_.general.repeats > 1 && can_preload(r) &&
                        program_.resources()[r].array->stride <= tuning.preload_bytes;
      conditions_.push_back(*tracks_[r]);
      crosses_pages |= pagings_[r].pages > 1 && tracks_[r]->reach.per_group > 0;
    }
    for (const analysis::LengthTest& test : program_.facts().length_tests) {
      conditions_.push_back({test.index, job_.bound[test.resource].length});
    }
    if (tuning.interior == Tuning::Interior::never ||
        (tuning.interior == Tuning::Interior::across_pages && !crosses_pages)) {
      conditions_.clear();
    }
  }

  /// Where the run of interior workgroups from `first` ends. At or before `first` if there is none.
  [[nodiscard]] i64 interior_end(i64 first) const {
    i64 end = conditions_.empty() ? first : pages_end(cut_.interior, first);
    for (const Track& track : conditions_) {
      if (track.low(first) < 0) return first;
      end = std::min(end, track.first_reaching(track.length));
    }
    return end;
  }

  /// The next workgroup after `first` at which an interior block could start.
  [[nodiscard]] i64 next_interior(i64 first) const {
    i64 next = first;
    for (const Track& track : conditions_) {
      const i64 page_end = track.page_end(track.page_of(track.low(first)));
      const i64 high = track.high(first + per_block() - 1);
      if (high >= track.length) return never;
      if (track.low(first) < 0) next = std::max(next, track.first_within(0));
      if (high >= page_end) next = std::max(next, track.first_within(page_end));
    }
    return next > first ? next : never;
  }

  [[nodiscard]] u32 first_page(u32 r, const Shape& shape, i64 first) const {
    if (!tracks_[r]) return 0;
    return std::min(tracks_[r]->page_of(tracks_[r]->low(first)),
                    pagings_[r].pages - shape.resources[r].pages);
  }

  /// The first workgroup to leave the pages that a shape binds for `first`.
  [[nodiscard]] i64 pages_end(const Shape& shape, i64 first) const {
    i64 end = never;
    for (u32 r = 0; r < tracks_.size(); ++r) {
      if (!tracks_[r]) continue;
      const u32 last = first_page(r, shape, first) + shape.resources[r].pages - 1;
      end = std::min(end, tracks_[r]->first_reaching(tracks_[r]->page_end(last)));
    }
    return end;
  }

  /// With its pages and arrays' parameters, but no part of the grid yet.
  [[nodiscard]] Dispatch dispatch(bool interior, i64 first) const {
    Dispatch result;
    result.interior = interior;
    result.parameters.resize(passes::parameter::arrays);
    for (u32 r = 0; r < tracks_.size(); ++r) {
      const u32 page = first_page(r, cut_.shape(result), first);
      result.first_pages.push_back(page);
      if (!program_.resources()[r].array) continue;
      result.parameters.push_back(job_.bound[r].length);
      result.parameters.push_back(
          static_cast<u32>(pagings_[r].offset - (i64{page} << pagings_[r].shift)));
    }
    result.parameters.resize(narrow<std::size_t>(round_up(result.parameters.size(), 4)));
    return result;
  }

  /// Covers `count` workgroups along x, and all along y and z, within the limit on each axis.
  void tile(Dispatch tile, i64 first, i64 count) {
    namespace parameter = passes::parameter;
    const std::array<u32, 3>& total = *job_.groups;
    const u64 most = device_.workgroups;
    const bool is_line = cut_.general.layout == Layout::line;
    const auto block = static_cast<u64>(per_block());
    const u64 step = std::min(is_line ? most * most : most, (u64{1} << 31) / block) * block;
    std::ranges::copy(total, tile.parameters.begin() + parameter::total);
    auto covered = static_cast<double>(first);
    for (u64 z = 0; z < total[2]; z += most) {
      for (u64 y = 0; y < total[1]; y += most) {
        for (u64 x = 0; std::cmp_less(x, count); x += step) {
          const u64 groups = std::min(step, static_cast<u64>(count) - x);
          const u64 blocks = divide_up(groups, block);
          const u64 rows = is_line ? divide_up(blocks, most) : std::min(most, total[1] - y);
          tile.blocks = {narrow<u32>(is_line ? divide_up(blocks, rows) : blocks), narrow<u32>(rows),
                         narrow<u32>(std::min(most, total[2] - z))};
          tile.parameters[parameter::first] = narrow<u32>(static_cast<u64>(first) + x);
          tile.parameters[parameter::first + 1] = narrow<u32>(y);
          tile.parameters[parameter::first + 2] = narrow<u32>(z);
          tile.parameters[parameter::count] = narrow<u32>(groups);
          tile.parameters[parameter::blocks] = narrow<u32>(blocks);
          tile.parameters[parameter::row] = tile.blocks[0];
          const u64 layers = is_line ? 1 : tile.blocks[1] * u64{tile.blocks[2]};
          covered +=
              static_cast<double>(groups) * static_cast<double>(layers) / total[1] / total[2];
          tile.reached = std::min(covered / total[0], 1.0);
          check_dispatch_count(job_, cut_.dispatches.size() + 1);
          cut_.dispatches.push_back(tile);
        }
      }
    }
  }

  const Program& program_;
  const Job& job_;
  std::span<const Paging> pagings_;
  const Capabilities& device_;
  std::vector<std::optional<Track>> tracks_;
  /// What must stay in range, and in one page, in the interior.
  std::vector<Track> conditions_;
  Cut cut_;
};

}  // namespace

Cut cut_grid(const Program& program, const Job& job, const std::vector<Home>& homes,
             std::span<const Paging> pagings, const Capabilities& device, const Tuning& tuning,
             GroupRange range) {
  return Cutter(program, job, homes, pagings, device, tuning).run(range);
}

void check_dispatch_count(const Job& job, u64 count) {
  // It bounds the memory of a plan.
  constexpr u64 most = u64{1} << 20;
  if (count <= most) return;
  const auto [x, y, z] = job.groups.value();
  fail("a grid of {} x {} x {} workgroups needs more dispatches than the limit of {}", x, y, z,
       most);
}

void check_slots(const Program& program, const Shape& shape, const Capabilities& device,
                 const std::function<std::string(u32)>& why) {
  const std::vector<passes::Slot> slots = program.slots(shape);
  const auto storage = static_cast<u64>(
      std::ranges::count_if(slots, [](const auto& slot) { return slot.kind >= SlotKind::read; }));
  const u64 uniforms = slots.size() - storage;
  if (uniforms > device.uniform_buffers) {
    fail("the job needs {} uniform buffers, its own parameters included, but the device has {}",
         uniforms, device.uniform_buffers);
  }
  const u64 most = std::min<u64>(device.storage_buffers, device.bindings - uniforms);
  if (storage <= most) return;
  std::string reasons;
  for (u32 r = 0; r < shape.resources.size(); ++r) {
    if (shape.resources[r].pages == 1 || shape.resources[r].shares) continue;
    reasons += fmt::format("\n  '{}' takes {}, one for each page, because {}",
                           program.resources()[r].name, shape.resources[r].pages, why(r));
  }
  if (shape.checked) reasons += "\n  checked mode takes one";
  fail("the job needs {} storage buffers, but the device has {}{}", storage, most, reasons);
}

}  // namespace quire::plan
