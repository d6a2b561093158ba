// A copy is invisible: whatever reads a resource's bytes during a job, be it a snapshot, a grid or
// the end of a ping-pong, reads them from its residence and never from its origin.

#include "plan/steps.hpp"

#include <algorithm>

#include "plan/warnings.hpp"
#include "plan/window.hpp"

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
  StepWriter(const Program& program, const Capabilities& device, const Tuning& tuning, Plan& plan)
      : program_(program),
        device_(device),
        tuning_(tuning),
        plan_(plan),
        job_(plan.job),
        homes_(plan.placement.homes),
        residences_(settle_resources(program, device, plan)) {
    if (job_.checked) fault_ = add_scratch(plan, "the fault", sizeof(passes::Fault));
    if (!job_.groups) count_ = add_scratch(plan, "the count", 16);
  }

  void run() {
    load();
    passes();
    end_ping_pong();
    give_back(plan_.write_back, true);
    finish();
  }

 private:
  [[nodiscard]] bool streams() const { return plan_.placement.window_groups != 0; }
  [[nodiscard]] bool is_copied(u32 r) const {
    return !homes_[r].shares && homes_[r].kind != Home::Kind::in_place &&
           homes_[r].kind != Home::Kind::immediate;
  }

  void load() {
    std::vector<u32> packed;
    for (const Bound& bound : job_.bound) {
      const auto operand = static_cast<u32>(bound.given);
      if (bound.original == nullptr || bound.kind == Kind::out) continue;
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
        if (part.in != Place::In::host && part.bytes > 0) plan_.load.emplace_back(step::Zero{part});
      }
    }
    if (job_.checked) plan_.load.emplace_back(step::Zero{fault_});
  }

  void passes() {
    Steps first = pass(0);
    const bool all_alike = !streams() && std::ranges::all_of(homes_, [](const Home& home) {
      return home.snapshot_of.empty();
    });
    if (all_alike || job_.passes == 1) {
      plan_.cycle.push_back(std::move(first));
    } else {
      plan_.first_pass = std::move(first);
      plan_.cycle.push_back(pass(2));
    }
    if (job_.ping_pong && job_.passes > 1) plan_.cycle.push_back(pass(1));
  }

  Steps pass(u32 number) {
    Steps steps;
    dispatches_ = 0;
    for (u32 r = 0; r < homes_.size() && number > 0; ++r) {
      for (const u32 writer : homes_[r].snapshot_of)
        refresh(steps, job_.bound[r], residences_[r].parts, writer);
    }
    if (!job_.groups) fold_count(steps);
    if (streams()) {
      stream(steps, number == 0);
    } else if (job_.ping_pong && number % 2 == 1) {
      std::vector<Residence> residences = residences_;
      std::vector<Paging> pagings = plan_.pagings;
      const auto [from, to] = *job_.ping_pong;
      std::swap(residences[from], residences[to]);
      std::swap(pagings[from], pagings[to]);
      dispatch(steps, residences, pagings, {});
    } else {
      dispatch(steps, residences_, plan_.pagings, {});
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

  void stream(Steps& steps, bool first_pass) {
    std::vector<Window> windows;
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (homes_[r].kind == Home::Kind::streamed && !homes_[r].shares)
        windows.emplace_back(program_, plan_, residences_[r], r, first_pass);
    }
    const u64 total = job_.groups.value()[0];
    const u64 width = plan_.placement.window_groups;
    check_dispatch_count(job_, divide_up(total, width));
    std::vector<Paging> pagings = plan_.pagings;
    const auto load = [&](bool written, u64 first) {
      for (Window& window : windows) {
        if (job_.bound[window.resource()].written != written || first >= total) continue;
        window.load(steps, {first, std::min(first + width, total)});
        for (u32 r = 0; r < homes_.size(); ++r) {
          if (homes_[r].shares.value_or(r) == window.resource())
            pagings[r].offset = -static_cast<i64>(window.first());
        }
      }
    };

    load(false, 0);
    for (u64 first = 0; first < total; first += width) {
      load(true, first);
      dispatch(steps, residences_, pagings, {first, first + width});
      // Before these results can overwrite a margin that the next window reads.
      load(false, first + width);
      for (Window& window : windows) {
        if (job_.bound[window.resource()].written) window.store(steps);
      }
    }
    for (Window& window : windows) window.define_up_to(steps, u32_max);
  }

  void dispatch(Steps& steps, const std::vector<Residence>& residences,
                const std::vector<Paging>& pagings, GroupRange range) {
    Cut cut = cut_grid(program_, job_, homes_, pagings, device_, tuning_, range);
    check_dispatch_count(job_, dispatches_ += cut.dispatches.size());
    const auto [x, y, z] = program_.entry_point().workgroup_size;
    const u64 block_threads = u64{x} * y * z * cut.general.merge * cut.general.repeats;
    const Dispatch* last = nullptr;
    u32 bindings = 0;
    for (Dispatch& next : cut.dispatches) {
      if (last == nullptr || next.interior != last->interior ||
          next.first_pages != last->first_pages) {
        bindings = bind(cut.shape(next), next, residences);
      }
      last = &next;
      const auto [columns, rows, layers] = next.blocks;
      steps.emplace_back(step::Dispatch{
          bindings, job_.groups ? std::optional(next.blocks) : std::nullopt,
          std::move(next.parameters), block_threads * columns * rows * layers, next.reached});
    }
  }

  u32 bind(const passes::Shape& shape, const Dispatch& dispatch,
           const std::vector<Residence>& residences) {
    using Role = passes::Slot::Role;
    Bindings bindings{intern(plan_.shaders, shape), {}};
    const auto place_for = [&](const passes::Slot& slot) -> Place {
      switch (slot.role) {
        case Role::parameters: return {Place::In::immediates, 0, 0, 4 * dispatch.parameters.size()};
        case Role::indirect_count: return {Place::In::folded, 0, 0, 16};
        case Role::fault: return fault_;
        case Role::whole: return residences[slot.resource].whole;
        case Role::page: break;
      }
      return residences[slot.resource].pages[dispatch.first_pages[slot.resource] + slot.page];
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
    if (job_.checked) plan_.finish.emplace_back(step::Check{fault_});
    for (const Bound& idle : job_.idle_outputs) zero_idle(idle);
    give_back(plan_.finish, false);
    for (const std::vector<Bound>* all : {&job_.idle_outputs, &job_.bound}) {
      for (const Bound& bound : *all) {
        if (bound.original != nullptr && (bound.changes() || all == &job_.idle_outputs))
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
  Plan& plan_;
  const Job& job_;
  const std::vector<Home>& homes_;
  std::vector<Residence> residences_;
  Place fault_;
  Place count_;
  /// In the pass in hand.
  u64 dispatches_ = 0;
};

}  // namespace

Plan plan_job(const Program& program, const Request& request, const Capabilities& device,
              u64 free_bytes, const Forced& forced) {
  Plan plan{check_job(program, request, device), {}};
  plan.placement = place(program, plan.job, device, free_bytes, forced);
  const Tuning tuning = forced.tuning.value_or(tune(program, plan.job, device));
  StepWriter(program, device, tuning, plan).run();
  plan.warnings = warnings_for(plan.job, plan.placement);
  return plan;
}

}  // namespace quire::plan
