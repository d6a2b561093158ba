// A copy is invisible: whatever reads a resource's bytes during a job, be it a snapshot, a grid or
// the end of a ping-pong, reads them from its residence and never from its origin.

#include "plan/steps.hpp"

#include <algorithm>

#include "plan/caravan.hpp"
#include "plan/dispatches.hpp"
#include "plan/notes.hpp"
#include "plan/placement.hpp"
#include "plan/streaming.hpp"
#include "plan/texels.hpp"
#include "plan/traps.hpp"
#include "plan/warnings.hpp"

namespace quire::plan {

namespace {

using Kind = Binding::Kind;
using Bound = Job::Bound;

/// The place of `item` in `items`, to which it is added unless it is among the last few. A window
/// binds what the one before it did, and a longer search would not be linear.
template <class T>
u32 intern(std::vector<T>& items, T item) {
  const auto recent = items.end() - std::min<std::ptrdiff_t>(std::ssize(items), 8);
  const auto place = static_cast<u32>(std::find(recent, items.end(), item) - items.begin());
  if (place == items.size()) items.push_back(std::move(item));
  return place;
}

class StepWriter {
 public:
  StepWriter(const Program& program, const Capabilities& device, const Tuning& tuning, Reach& reach,
             const Texels& texels, Plan& plan)
      : program_(program),
        device_(device),
        tuning_(tuning),
        reach_(reach),
        texels_(texels),
        plan_(plan),
        job_(plan.job),
        homes_(plan.homes),
        residences_(settle_resources(program, device, plan)),
        swapped_pagings_(plan.pagings) {
    if (job_.ping_pong)
      std::swap(swapped_pagings_[job_.ping_pong->first], swapped_pagings_[job_.ping_pong->second]);
    if (job_.checked) fault_ = add_scratch(plan, "the fault", sizeof(passes::Fault));
    if (!job_.groups) count_ = add_scratch(plan, "the count", 16);
  }

  void run() {
    load();
    texels_.load(plan_.load);
    rounds();
    end_ping_pong();
    texels_.end_ping_pong(plan_.after_passes);
    give_back(plan_.write_back, true);
    texels_.give_back(plan_.write_back, true);
    finish();
    texels_.give_back(plan_.finish, false);
  }

 private:
  [[nodiscard]] bool is_copied(u32 r) const {
    return !homes_[r].shares && homes_[r].kind != Home::Kind::in_place &&
           homes_[r].kind != Home::Kind::immediate && !program_.are_notes(r);
  }

  [[nodiscard]] bool has_notes() const { return !program_.notes().sites.empty(); }
  [[nodiscard]] Place notes_header() const {
    return residences_.back().parts.front().part(0, sizeof(Notes::Header));
  }
  /// The sanitizer's records, and the lines.
  [[nodiscard]] std::pair<Place, Place> notes_words() const {
    const Place& last = residences_.back().parts.back();
    const u64 all = 4 * u64{job_.bound.back().length};
    const u64 lines = line_bytes(program_, job_);
    return {last.part(last.bytes - all, all - lines), last.part(last.bytes - lines, lines)};
  }

  /// Those of the records that workgroups take turns with.
  [[nodiscard]] Place workgroup_records() const {
    const Notes& notes = program_.notes();
    const Place records = notes_words().first;
    const u64 bytes = notes.workgroup_leaves * notes.pool * Notes::words_a_leaf * 4;
    return records.part(records.bytes - bytes, bytes);
  }

  void load() {
    std::vector<u32> packed;
    for (const Bound& bound : job_.bound) {
      const auto operand = static_cast<u32>(bound.given);
      if (!bound.is_packed_whole || bound.kind == Kind::out) continue;
      if (std::ranges::find(packed, operand) != packed.end()) continue;
      packed.push_back(operand);
      plan_.load.emplace_back(step::Pack{operand});
    }
    for (u32 r = 0; r < homes_.size(); ++r) {
      const Bound& bound = job_.bound[r];
      if (!is_copied(r)) continue;
      if (bound.kind != Kind::out) {
        add_moves(plan_.load, {origin_of(bound)}, 0, residences_[r].parts, 0, bound.bytes);
        continue;
      }
      for (const Place& part : residences_[r].parts) {
        if (!part.is_on_host() && part.bytes > 0) plan_.load.emplace_back(step::Zero{part});
      }
    }
    if (job_.checked) plan_.load.emplace_back(step::Zero{fault_});
    if (has_notes()) plan_.load.emplace_back(step::Zero{notes_header()});
  }

  void rounds() {
    const u32 count = plan_.rounds();
    const auto has_snapshot = [](const Home& home) { return !home.snapshot_of.empty(); };
    const bool refreshes = texels_.has_snapshots() || std::ranges::any_of(homes_, has_snapshot);
    const u32 first = plan_.trip || refreshes ? 1 : 0;
    const u32 end = plan_.trip && count > 1 ? count - 1 : count;
    if (first == 1) plan_.first_round = round(0);
    const bool alternates = job_.ping_pong || job_.texture_ping_pong;
    plan_.cycle.resize(alternates && plan_.passes_in(0) % 2 == 1 && count > 1 ? 2 : 1);
    for (u32 n = first; n < end && n - first < plan_.cycle.size(); ++n)
      plan_.cycle[n % plan_.cycle.size()] = round(n);
    if (end < count) plan_.last_round = round(end);
  }

  Steps round(u32 number) {
    Steps steps;
    dispatches_ = 0;
    groups_done_ = 0;
    groups_in_round_ = job_.groups ? job_.grid().volume() * plan_.passes_in(number) : 1;
    for (u32 r = 0; r < homes_.size() && number > 0; ++r) {
      for (const u32 writer : homes_[r].snapshot_of)
        refresh(steps, job_.bound[r], residences_[r].parts, writer);
    }
    if (number > 0) texels_.refresh(steps);
    if (!job_.groups) fold_count(steps);
    if (program_.is_sanitized() && has_notes() && notes_words().first.bytes > 0)
      steps.emplace_back(step::Zero{notes_words().first});
    plan_.trip ? stream(steps, number) : dispatch(steps, number, job_.grid(), {});
    if (program_.notes().line_words > 0) {
      steps.emplace_back(step::ReadLines{notes_header(), notes_words().second});
      steps.emplace_back(step::Zero{
          notes_header().part(offsetof(Notes::Header, lines), sizeof(Notes::Header::lines))});
    }
    return steps;
  }

  /// Brings what has been written to the bytes that `reader` shares with `writer` into its copy.
  void refresh(Steps& steps, const Bound& reader, const std::vector<Place>& copy, u32 writer) {
    const Bound& written = job_.bound[writer];
    const u64 first = std::max(reader.address, written.address);
    const u64 end = std::min(reader.address + reader.bytes, written.address + written.bytes);
    add_moves(steps, residences_[writer].parts, first - written.address, copy,
              first - reader.address, end - first);
  }

  void fold_count(Steps& steps) {
    const Place count = count_.part(0, job_.count.bytes);
    steps.emplace_back(step::Move{origin_of(job_.count), count});
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (is_copied(r) && job_.bound[r].changes() && job_.bound[r].overlaps(job_.count))
        refresh(steps, job_.count, {count}, r);
    }
    steps.emplace_back(step::Fold{count, job_.count_unit});
  }

  void stream(Steps& steps, u32 round) {
    Caravan caravan(program_, plan_, residences_, round);
    const std::vector<Stop>& stops = plan_.trip.value().stops;
    for (std::size_t n = 0; n < stops.size() && (round == 0 || !stops[n].visits.empty()); ++n) {
      caravan.arrive(steps, n);
      for (const auto& [pass, box] : stops[n].visits) {
        if (pass < plan_.passes_in(round))
          dispatch(steps, plan_.passes_before(round) + pass, box, stops[n].held);
      }
    }
    caravan.finish(steps);
  }

  void dispatch(Steps& steps, u32 pass, const Box& box, std::span<const IntervalSet> windows) {
    const bool is_swapped = job_.ping_pong && pass % 2 == 1;
    std::optional<Cutter>& cutter = cutters_[is_swapped ? 1 : 0];
    if (!cutter) {
      cutter.emplace(program_, job_, homes_, is_swapped ? swapped_pagings_ : plan_.pagings, device_,
                     tuning_, reach_);
    }
    Cut cut = cutter->cut(box, windows);
    check_dispatch_count(job_, (dispatches_ += cut.dispatches.size()) / plan_.passes_in(0));
    const auto [x, y, z] = program_.entry_point().workgroup_size;
    const u64 block_threads = u64{x} * y * z * cut.shapes[0].merge * cut.shapes[0].repeats;
    const Dispatch* last = nullptr;
    u32 bindings = 0;
    for (Dispatch& next : cut.dispatches) {
      if (last == nullptr || next.shape != last->shape || next.pages != last->pages)
        bindings = bind(cut.shapes[next.shape], next, pass % 2 == 1);
      last = &next;
      const auto [columns, rows, layers] = next.blocks;
      groups_done_ += next.groups;
      if (groups_at_once(program_, job_) > 0) steps.emplace_back(step::Zero{workgroup_records()});
      steps.emplace_back(
          step::Dispatch{bindings, job_.groups ? std::optional(next.blocks) : std::nullopt,
                         std::move(next.parameters), block_threads * columns * rows * layers,
                         std::min(groups_done_ / groups_in_round_, 1.0)});
    }
  }

  u32 bind(const passes::Shape& shape, const Dispatch& dispatch, bool is_swapped) {
    using Role = passes::Slot::Role;
    Bindings bindings{intern(plan_.shaders, shape), {}, texels_.bound(is_swapped)};
    const auto place_for = [&](const passes::Slot& slot) -> Place {
      const auto residence = [&]() -> const Residence& {
        return residences_[is_swapped ? job_.partner_of(slot.resource) : slot.resource];
      };
      switch (slot.role) {
        case Role::parameters: return {Place::In::immediates, 0, 0, 4 * dispatch.parameters.size()};
        case Role::indirect_count: return {Place::In::folded, 0, 0, 16};
        case Role::fault: return fault_;
        case Role::whole: return residence().whole;
        case Role::page: break;
      }
      return residence()
          .pages[static_cast<std::size_t>(dispatch.pages[slot.resource].at(slot.page))];
    };
    for (const passes::Slot& slot : program_.slots(shape))
      bindings.places.push_back(place_for(slot));
    return intern(plan_.bindings, std::move(bindings));
  }

  void end_ping_pong() {
    if (!job_.ping_pong || job_.passes % 2 == 1) return;
    const auto [from, to] = *job_.ping_pong;
    add_moves(plan_.after_passes, residences_[from].parts, 0, residences_[to].parts, 0,
              job_.bound[to].bytes);
  }

  void finish() {
    if (program_.notes().can_report()) plan_.finish.emplace_back(step::CheckNotes{notes_header()});
    if (job_.checked) plan_.finish.emplace_back(step::Check{fault_});
    for (const Bound& idle : job_.idle_outputs) zero_idle(idle);
    give_back(plan_.finish, false);
    for (const std::vector<Bound>* all : {&job_.idle_outputs, &job_.bound}) {
      for (const Bound& bound : *all) {
        if (bound.is_packed_whole && (bound.changes() || all == &job_.idle_outputs))
          plan_.finish.emplace_back(step::Unpack{static_cast<u32>(bound.given)});
      }
    }
  }

  void give_back(Steps& steps, bool on_device) {
    for (u32 r = 0; r < homes_.size(); ++r) {
      const Bound& bound = job_.bound[r];
      if (is_copied(r) && bound.changes() && bound.on_device() == on_device)
        add_moves(steps, residences_[r].parts, 0, {origin_of(bound)}, 0, bound.bytes);
    }
  }

  /// Around the results that share its memory, which may have streamed there already.
  void zero_idle(const Bound& idle) {
    const u64 end = idle.address + idle.bytes;
    std::vector<std::pair<u64, u64>> results{{end, end}};
    for (const Bound& bound : job_.bound) {
      if (bound.changes() && bound.overlaps(idle))
        results.emplace_back(bound.address, bound.address + bound.bytes);
    }
    std::ranges::sort(results);
    u64 at = idle.address;
    for (const auto& [first, past] : results) {
      if (at < first)
        plan_.finish.emplace_back(step::Zero{origin_of(idle).part(at - idle.address, first - at)});
      at = past;
    }
  }

  const Program& program_;
  const Capabilities& device_;
  const Tuning& tuning_;
  Reach& reach_;
  const Texels& texels_;
  Plan& plan_;
  const Job& job_;
  const std::vector<Home>& homes_;
  std::vector<Residence> residences_;
  std::vector<Paging> swapped_pagings_;
  /// For even passes, and for the odd ones of a ping-pong.
  std::array<std::optional<Cutter>, 2> cutters_;
  Place fault_;
  Place count_;
  /// In the round in hand.
  u64 dispatches_ = 0;
  double groups_done_ = 0;
  double groups_in_round_ = 1;
};

}  // namespace

Plan plan_job(const Program& program, const Request& request, const Capabilities& device,
              u64 free_bytes, const Forced& forced) {
  Plan plan{check_job(program, request, device)};
  const Job& job = plan.job;
  plan.homes = place(program, job, device);
  const Texels texels(plan, device);
  free_bytes -= std::min(free_bytes, texels.working_bytes());
  Reach reach(program, job, plan.homes);
  plan.trip = choose_streams(program, job, device, free_bytes, forced, reach, plan.homes);
  if (!plan.trip) spare_copies(program, job, device, plan.homes);
  const Tuning tuning = forced.tuning.value_or(tune(program, job, device));
  StepWriter(program, device, tuning, reach, texels, plan).run();
  plan.assumptions = reach.assumptions();
  plan.warnings = warnings_for(program, plan);
  std::ranges::move(traps_in(program, job), std::back_inserter(plan.warnings));
  return plan;
}

}  // namespace quire::plan
