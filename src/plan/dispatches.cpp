#include "plan/dispatches.hpp"

#include <algorithm>

#include "plan/notes.hpp"

namespace quire::plan {

using passes::Layout;
using passes::Shape;

namespace {

/// With more pieces than this, binding more pages is cheaper than dispatching.
constexpr u64 usual_pieces = 16;
constexpr u64 usual_pieces_a_page = 8;

/// How many more storage buffers the device has than a shape takes.
i64 spare_slots(const Program& program, const Shape& shape, const Capabilities& device) {
  const std::vector<passes::Slot> slots = program.slots(shape);
  const i64 storage =
      std::ranges::count_if(slots, [](const auto& slot) { return slot.kind >= SlotKind::read; });
  return std::min(device.storage_buffers - storage,
                  device.bindings - i64{std::ssize(slots) + std::ssize(program.handles())});
}

/// The indices of what some pages hold, some of which may be before the array's start.
IntervalSet elements_in(const IntervalSet& pages, const Paging& paging, u32 length) {
  std::vector<Interval> elements;
  for (const auto [low, high] : pages) {
    const i64 end = std::min<i64>(((high + 1) << paging.shift) - paging.offset, length);
    elements.push_back({(low << paging.shift) - paging.offset, end - 1});
  }
  return IntervalSet(std::move(elements));
}

/// Into an array's own words. Runs that are not needed repeat the last.
void describe_runs(std::span<u32> words, u32 runs, const IntervalSet& bound) {
  namespace parameter = passes::parameter;
  if (bound.empty()) return;
  words[parameter::last] = static_cast<u32>(bound.count() - 1);
  for (u32 run = 0; run < runs; ++run) {
    const i64 start = (bound.begin() + std::min<std::ptrdiff_t>(run, std::ssize(bound) - 1))->low;
    const auto offset = static_cast<u32>(static_cast<i64>(bound.count_below(start)) - start);
    words[run == 0 ? parameter::offset : parameter::run(run) + 1] = offset;
    if (run > 0) words[parameter::run(run)] = static_cast<u32>(std::max<i64>(start, 0));
  }
}

}  // namespace

Cutter::Cutter(const Program& program, const Job& job, const std::vector<Home>& homes,
               std::span<const Paging> pagings, const Capabilities& device, const Tuning& tuning,
               Reach& reach)
    : program_(program),
      job_(job),
      homes_(homes),
      pagings_(pagings),
      device_(device),
      tuning_(tuning),
      reach_(reach),
      allowance_{{Allowance::Counts(homes.size(), 1)}},
      runs_(homes.size(), 1),
      stays_in_range_(homes.size()) {
  shape_blocks();
  const bool has_pages = std::ranges::any_of(pagings, [](const Paging& p) { return p.pages > 1; });
  if (has_pages) reach.look_at_values();
  if (job.tailored || tuning.interior == Tuning::Interior::for_steady_values)
    reach.look_at_values(Reach::Values::steady);
  if (has_pages || (job.groups && tuning.interior >= Tuning::Interior::for_any_values))
    slicer_.emplace(program, job, pagings, reach);
  allow_for(job.groups ? middle_of(job.grid()) : job.grid());
  // Memory that was summarized might be changed by another thread before it is read.
  if (job.summaries) return;
  if (slicer_ && job.groups && tuning.interior != Tuning::Interior::never) choose_interior();
  for (u32 r = 0; r < homes.size() && job.tailored; ++r)
    stays_in_range_[r] = reach.at(job.grid())[r].stays_in_range;
}

/// Takes as much of what the tuning asks for as the kernel cannot tell from its own workgroups.
void Cutter::shape_blocks() {
  blocks_.checked = job_.checked;
  for (u32 h = 0; h < job_.handles.size(); ++h) {
    const std::optional<Sampling>& sampling = job_.handles[h].handle->sampling;
    if (sampling && sampling->is_filtering()) blocks_.filtering.push_back(h);
  }
  blocks_.layout = job_.is_line() ? Layout::line : job_.groups ? Layout::box : Layout::indirect;
  if (!job_.groups) return;

  const auto [x, y, z] = program_.entry_point().workgroup_size;
  if (!program_.facts().cooperates) {
    blocks_.merge = std::min({tuning_.merge, device_.workgroup_invocations / (x * y * z),
                              device_.workgroup_size[0] / x});
  }
  if (program_.can_repeat()) blocks_.repeats = tuning_.repeats;
  allowance_.block_groups = u64{blocks_.merge} * blocks_.repeats;
}

/// It takes in the arrays that a slab from the middle of the grid keeps well within.
void Cutter::choose_interior() {
  const std::size_t axis = slicer_.value().axes()[0];
  const Box middle = middle_of(job_.grid());
  const auto& touches = reach_.at(job_.grid().slab(axis, middle.first[axis], middle.end[axis]));
  std::vector<bool> inside(homes_.size());
  bool has_gain = !program_.facts().length_tests.empty();
  bool crosses_pages = false;
  for (u32 r = 0; r < inside.size(); ++r) {
    const analysis::ResourceFacts& facts = program_.facts().resources[r];
    const Paging& paging = pagings_[r];
    const bool is_narrow =
        paging.pages == 1 || touches[r].elements.hull().count() <= u64{1} << paging.shift >> 1;
    inside[r] = facts.indexed && touches[r].stays_in_range && is_narrow;
    has_gain |= inside[r];
    crosses_pages |= inside[r] && paging.pages > 1;
  }
  if (tuning_.interior >= Tuning::Interior::for_any_values ? has_gain : crosses_pages)
    allowance_.inside = std::move(inside);
}

/// Whether each invocation reads one element, that nothing it has done can have changed.
bool Cutter::can_preload(u32 r) const {
  const analysis::ResourceFacts& facts = program_.facts().resources[r];
  return facts.read && !facts.atomic && !facts.written_before_read[r] && facts.linear &&
         facts.linear->low == facts.linear->high && facts.linear->per_thread > 0;
}

Shape Cutter::shape(const Allowance::Counts& counts, bool interior) const {
  Shape shape = blocks_;
  shape.interior = interior;
  for (u32 r = 0; r < homes_.size(); ++r) {
    const Paging& paging = pagings_[r];
    const bool is_inside = interior && !allowance_.inside.empty() && allowance_.inside[r];
    const u32 pages = is_inside ? 1 : counts[r];
    const u32 runs = pages == paging.pages ? paging.runs : std::min(runs_[r], pages);
    shape.resources.push_back(
        {.pages = pages,
         .page_shift = pages > 1 ? paging.shift : 0,
         .offset = runs > 0 || paging.offset != 0,
         .runs = runs,
         .guarded = !is_inside && !stays_in_range_[r],
         .preloaded = is_inside && blocks_.repeats > 1 && can_preload(r) &&
                      program_.resources()[r].array->stride <= tuning_.preload_bytes,
         .split_header = paging.split_header,
         .shares = homes_[r].shares,
         .immediate = homes_[r].kind == Home::Kind::immediate,
         .addressing = paging.addressing,
         .sizes = job_.bound[r].sizes});
  }
  return shape;
}

Cut Cutter::cut(const Box& box, std::span<const IntervalSet> windows) {
  std::vector pieces = pieces_of(box);
  const std::vector<Allowance::Counts>& choices = allowance_.choices;
  for (Piece& piece : pieces)
    fill_up(piece, choices[piece.interior ? 0 : allowance_.choice_for(piece.pages)]);
  Cut cut;
  for (const Allowance::Counts& counts : choices) cut.shapes.push_back(shape(counts));
  cut.shapes.push_back(shape(choices[0], true));
  for (const Piece& piece : pieces) {
    const std::size_t own = piece.interior ? choices.size() : allowance_.choice_for(piece.pages);
    Dispatch dispatch = dispatch_for(piece, cut.shapes[own], windows);
    dispatch.shape = own;
    if (job_.groups) {
      tile(std::move(dispatch), piece.box, cut.dispatches);
    } else {
      cut.dispatches.push_back(std::move(dispatch));
    }
  }
  return cut;
}

std::vector<Piece> Cutter::pieces_of(const Box& box) {
  if (box.volume() == 0) return {};
  if (!slicer_) return {{box, false, std::vector<IntervalSet>(homes_.size())}};
  if (!job_.groups) return {{box, false, slicer_->pages_at(box)}};
  u64 most = usual_pieces;
  for (const Paging& paging : pagings_) most += usual_pieces_a_page * paging.pages;
  for (;;) {
    Slicer::Result result = slicer_->slice(box, allowance_, most);
    if (result.is_whole) return std::move(result.pieces);
    if (result.too_wide) {
      allow_for(*result.too_wide);
    } else if (!allowance_.inside.empty()) {
      allowance_.inside.clear();
    } else if (!widen(result.blame)) {
      check_dispatch_count(job_, most + 1);
      most = most_dispatches;
    }
  }
}

void Cutter::allow_for(const Box& workgroup) {
  Allowance::Counts needed(homes_.size(), 1);
  const std::vector pages = slicer_ ? slicer_->pages_at(workgroup) : std::vector<IntervalSet>();
  for (u32 r = 0; r < pages.size(); ++r) needed[r] = std::max(narrow<u32>(pages[r].count()), 1U);
  if (slicer_ && spare_slots(program_, shape(needed), device_) < 0) reach_.ask_for_summaries();
  check_slots(program_, shape(needed), device_,
              [&](u32 r) { return reach_.widest_access(r, workgroup); });
  for (Allowance::Counts& counts : allowance_.choices) {
    Allowance::Counts both = needed;
    for (u32 r = 0; r < both.size(); ++r) both[r] = std::max(both[r], counts[r]);
    if (spare_slots(program_, shape(both), device_) < 0) continue;
    counts = std::move(both);
    return;
  }
  allowance_.choices.push_back(std::move(needed));
}

/// Gives the array that has ended the most pieces the slots that there are, but for one each that
/// the others may yet need. False if there are none.
bool Cutter::widen(const std::vector<u64>& blame) {
  const auto worst = static_cast<u32>(std::ranges::max_element(blame) - blame.begin());
  const u32 owner = homes_[worst].shares.value_or(worst);
  Allowance::Counts& counts = allowance_.choices[0];
  i64 spare = spare_slots(program_, shape(counts), device_);
  for (u32 r = 0; r < homes_.size(); ++r)
    spare -= r != owner && !homes_[r].shares && counts[r] < pagings_[r].pages ? 1 : 0;
  const i64 gain = std::min<i64>(spare, pagings_[owner].pages - counts[owner]);
  for (u32 r = 0; r < homes_.size() && gain > 0; ++r) {
    if (homes_[r].shares.value_or(r) == owner) counts[r] += static_cast<u32>(gain);
  }
  return gain > 0;
}

/// Every slot needs a page, and none may be bound twice. Neighbours make no new run.
void Cutter::fill_up(Piece& piece, const Allowance::Counts& counts) {
  for (u32 r = 0; r < homes_.size(); ++r) {
    IntervalSet& pages = piece.pages[r];
    const u64 wanted = piece.interior && allowance_.inside[r] ? 1 : counts[r];
    if (pages.empty()) pages = {0, 0};
    while (pages.count() < wanted) {
      const auto missing = static_cast<i64>(wanted - pages.count());
      const auto [low, high] = *pages.begin();
      const i64 last = pagings_[r].pages - 1;
      pages |= high < last ? IntervalSet(low, std::min(high + missing, last))
                           : IntervalSet(low - missing, high);
    }
    runs_[r] = std::max(runs_[r], runs_for(pages.size(), program_));
  }
}

/// With its pages and arrays' parameters, but no part of the grid yet.
Dispatch Cutter::dispatch_for(const Piece& piece, const Shape& shape,
                              std::span<const IntervalSet> windows) const {
  namespace parameter = passes::parameter;
  Dispatch result{.pages = piece.pages, .parameters = std::vector<u32>(parameter::arrays)};
  for (u32 r = 0; r < homes_.size(); ++r) {
    if (!program_.resources()[r].array) continue;
    const u32 runs = shape.resources[r].runs;
    const u32 length = job_.bound[r].length;
    result.parameters.resize(result.parameters.size() + parameter::words_for(runs));
    const std::span words = std::span(result.parameters).last(parameter::words_for(runs));
    words[parameter::length] = length;
    words[parameter::offset] = static_cast<u32>(pagings_[r].offset);
    if (homes_[r].kind == Home::Kind::streamed) {
      describe_runs(words, runs, windows[homes_[r].shares.value_or(r)]);
    } else if (runs > 0) {
      describe_runs(words, runs, elements_in(piece.pages[r], pagings_[r], length));
    }
  }
  result.parameters.resize(narrow<std::size_t>(round_up(result.parameters.size(), 4)));
  return result;
}

/// Covers a box, within the device's limit on each axis.
void Cutter::tile(Dispatch tile, const Box& box, std::vector<Dispatch>& dispatches) const {
  namespace parameter = passes::parameter;
  const u64 most = device_.workgroups;
  const bool is_line = blocks_.layout == Layout::line;
  const u64 block = allowance_.block_groups;
  std::array step{std::min(is_line ? most * most : most, (u64{1} << 31) / block) * block, most,
                  most};
  u64 left = groups_at_once(program_, job_);
  for (std::size_t axis = 0; left > 0 && axis < 3; ++axis) {
    step[axis] = std::min(step[axis], axis == 0 ? std::max(round_down(left, block), block) : left);
    left = std::max<u64>(left / (*job_.groups)[axis], 1);
  }
  std::ranges::copy(job_.groups.value(), tile.parameters.begin() + parameter::total);
  for (u64 z = box.first[2]; z < box.end[2]; z += step[2]) {
    for (u64 y = box.first[1]; y < box.end[1]; y += step[1]) {
      for (u64 x = box.first[0]; x < box.end[0]; x += step[0]) {
        const Box part{{x, y, z},
                       {std::min(x + step[0], box.end[0]), std::min(y + step[1], box.end[1]),
                        std::min(z + step[2], box.end[2])}};
        const u64 blocks = divide_up(part.extent(0), block);
        const u64 rows = is_line ? divide_up(blocks, most) : part.extent(1);
        tile.blocks = {narrow<u32>(is_line ? divide_up(blocks, rows) : blocks), narrow<u32>(rows),
                       narrow<u32>(part.extent(2))};
        for (std::size_t axis = 0; axis < 3; ++axis)
          tile.parameters[parameter::first + axis] = narrow<u32>(part.first[axis]);
        tile.parameters[parameter::count] = narrow<u32>(part.extent(0));
        tile.parameters[parameter::blocks] = narrow<u32>(blocks);
        tile.parameters[parameter::row] = tile.blocks[0];
        tile.groups = part.volume();
        check_dispatch_count(job_, dispatches.size() + 1);
        dispatches.push_back(tile);
      }
    }
  }
}

void check_dispatch_count(const Job& job, u64 count) {
  if (count <= most_dispatches) return;
  const auto [x, y, z] = job.groups.value();
  fail("a grid of {} x {} x {} workgroups needs more dispatches than the limit of {}", x, y, z,
       most_dispatches);
}

void check_slots(const Program& program, const Shape& shape, const Capabilities& device,
                 const std::function<std::string(u32)>& why) {
  const std::vector<passes::Slot> slots = program.slots(shape);
  const i64 uniforms =
      std::ranges::count_if(slots, [](const auto& slot) { return slot.kind < SlotKind::read; });
  if (uniforms > device.uniform_buffers) {
    fail("the job needs {} uniform buffers, its own parameters included, but the device has {}",
         uniforms, device.uniform_buffers);
  }
  const i64 spare = spare_slots(program, shape, device);
  if (spare >= 0) return;
  std::string reasons;
  for (u32 r = 0; r < shape.resources.size(); ++r) {
    if (shape.resources[r].pages == 1 || shape.resources[r].shares) continue;
    reasons += fmt::format("\n  '{}' takes {}, one for each page, because {}",
                           program.resources()[r].name, shape.resources[r].pages, why(r));
  }
  const char* advice = reasons.empty() ? ""
                                       : "\nIt would run with larger pages, with indices that "
                                         "keep each workgroup to a part of such an array, or on "
                                         "Vulkan with no limit on storage buffers.";
  if (shape.checked) reasons += "\n  checked mode takes one";
  const i64 storage = std::ssize(slots) - uniforms;
  fail("the job needs {} storage buffers, but the device has {}{}{}", storage, storage + spare,
       reasons, advice);
}

}  // namespace quire::plan
