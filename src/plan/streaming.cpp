#include "plan/streaming.hpp"

#include <ranges>

#include "plan/dispatches.hpp"
#include "plan/routes.hpp"

namespace quire::plan {

namespace {

constexpr u64 worth_streaming_bytes = 4 * ideal_window_bytes;

/// What a stream may cost, before its array is better off in one place.
struct Thrift {
  /// How often a trip may move the array over.
  double most_moves;
  /// Its stops, for each that full windows would take.
  double most_stops;
  /// The part of the array that one workgroup may reach.
  double widest_reach;
};
constexpr Thrift for_speed{1.5, 16, 0.5};
constexpr Thrift for_room{4, 16, 0.5};
constexpr Thrift at_any_cost{most_dispatches, most_dispatches, 1};

class StreamChooser {
 public:
  StreamChooser(const Program& program, const Job& job, const Capabilities& device, u64 free_bytes,
                Reach& reach, const std::vector<Home>& homes)
      : program_(program),
        job_(job),
        device_(device),
        free_bytes_(free_bytes),
        reach_(reach),
        homes_(homes),
        streamed_(homes.size()),
        spilled_(homes.size()),
        obstacles_(homes.size()) {}

  std::optional<Trip> choose(std::optional<u32> forced_groups) {
    const u64 all_bytes = resident_bytes();
    const bool must = all_bytes > free_bytes_;
    const bool may_pay = job_.passes == 1 && !job_.can_fail && all_bytes > worth_streaming_bytes;
    // A part of a job would otherwise move the whole job's arrays.
    const bool is_forced = forced_groups.value_or(0) > 0 || job_.part;
    if (!must && !is_forced && (forced_groups || !may_pay)) return {};
    reach_.look_at_values();
    if (forced_groups.value_or(0) > 0) most_groups_ = *forced_groups;

    if (attempt(is_forced ? at_any_cost
                : must    ? for_room
                          : for_speed,
                false) &&
        (must || is_forced || all_bytes - resident_bytes() > worth_streaming_bytes)) {
      return std::move(trip_);
    }
    if (!must) {
      streamed_.assign(homes_.size(), false);
      return {};
    }
    reach_.ask_for_summaries();
    if (!(device_.spill_bytes > 0 && attempt(for_room, true)) && !attempt(at_any_cost, false))
      refuse();
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (streamed_[r] && times_moved(trip_.value(), r) > for_room.most_moves)
        obstacles_[r] = waste_of(trip_.value(), r);
    }
    return std::move(trip_);
  }

  void settle(u32 r, Home& home) const {
    const u32 owner = home.shares.value_or(r);
    if (streamed_[owner]) home.kind = Home::Kind::streamed;
    if (spilled_[owner]) home.kind = Home::Kind::spilled;
    if (streamed_[owner] || spilled_[owner]) home.obstacle = obstacles_[owner];
  }

 private:
  [[nodiscard]] bool takes_memory(u32 r) const {
    return homes_[r].kind == Home::Kind::temporary && !homes_[r].shares;
  }
  [[nodiscard]] bool is_resident(u32 r) const {
    return takes_memory(r) && !streamed_[r] && !spilled_[r];
  }
  [[nodiscard]] bool has_streams() const { return std::ranges::count(streamed_, true) > 0; }
  [[nodiscard]] u64 stride(u32 r) const { return program_.resources()[r].array->stride; }

  [[nodiscard]] u64 resident_bytes() const {
    u64 bytes = (job_.checked ? binding_alignment : 0) + (job_.groups ? 0 : binding_alignment);
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (!takes_memory(r)) continue;
      const Resource& resource = program_.resources()[r];
      // What starts or ends within a word is patched in through a buffer of its own.
      if (streamed_[r] && stride(r) % 4 != 0) bytes += binding_alignment;
      if (resource.header_bytes > 0) bytes += buffer_bytes_for(resource.type->bytes);
      if (is_resident(r)) bytes += buffer_bytes_for(job_.bound[r].bytes);
    }
    return bytes;
  }

  [[nodiscard]] u64 bytes_of(const std::vector<bool>& chosen) const {
    u64 bytes = 0;
    for (u32 r = 0; r < homes_.size(); ++r) bytes += chosen[r] ? job_.bound[r].bytes : 0;
    return bytes;
  }

  /// Starts from all that could stream, and holds back one array after another until the rest do.
  bool attempt(const Thrift& thrift, bool may_spill) {
    trip_.reset();
    spilled_.assign(homes_.size(), false);
    obstacles_.assign(homes_.size(), "");
    for (u32 r = 0; r < homes_.size(); ++r) streamed_[r] = takes_memory(r);
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (!streamed_[r]) continue;
      if (std::string why = obstacle_to(r, thrift); !why.empty()) hold_back(r, std::move(why));
    }
    for (;;) {
      if (may_spill) spill();
      if (resident_bytes() > free_bytes_ || bytes_of(spilled_) > device_.spill_bytes) return false;
      if (!has_streams()) return true;
      Router router(program_, job_, homes_, streamed_, reach_);
      FoundTrip found = find_trip(program_, job_, router, room_for(thrift));
      if (!found.trip) {
        hold_back(found.culprit, too_wide(found.culprit, found.where));
      } else if (!hold_back_overtaken(*found.trip) && !hold_back_wasteful(*found.trip, thrift)) {
        trip_ = std::move(found.trip);
        return true;
      }
    }
  }

  std::string obstacle_to(u32 r, const Thrift& thrift) {
    if (program_.are_notes(r)) return "it is kept for the whole of a pass";
    if (job_.bound[r].on_device())
      return fmt::format("it is a copy of a device array, since {}", homes_[r].reason);
    if (!program_.resources()[r].array) return "it has a fixed size";
    if (!job_.groups) return "the grid's size is known only on the device";
    if (const Job::Bound& partner = job_.bound[job_.partner_of(r)]; partner.on_device())
      return fmt::format("it trades places with '{}', a device array", partner.name);
    if (job_.ping_pong && job_.bound[r].changes()) {
      const Job::Bound& start = job_.bound[job_.ping_pong->first];
      if (start.overlaps(job_.bound[r]))
        return fmt::format("it would overwrite '{}', which ping-pong starts from", start.name);
    }
    const Box middle = middle_of(job_.grid());
    const auto reached = static_cast<double>(reach_.at(middle)[r].elements.count());
    return reached < thrift.widest_reach * job_.bound[r].length ? ""
                                                                : reach_.widest_access(r, middle);
  }

  std::string too_wide(u32 r, const Box& workgroups) {
    return fmt::format("no windows fit in {}, as {}",
                       readable_bytes(free_bytes_ - resident_bytes()),
                       reach_.widest_access(r, workgroups));
  }

  void hold_back(u32 r, std::string why) {
    const u32 partner = job_.partner_of(r);
    obstacles_[partner] =
        fmt::format("it trades places with '{}', which cannot: {}", job_.bound[r].name, why);
    obstacles_[r] = std::move(why);
    streamed_[r] = streamed_[partner] = false;
  }

  /// The largest first, until the rest leave some room for windows.
  void spill() {
    const auto size = [&](u32 r) { return is_resident(r) ? job_.bound[r].bytes : 0; };
    while (resident_bytes() > free_bytes_ - (has_streams() ? free_bytes_ / 8 : 0)) {
      u32 largest = 0;
      for (u32 r = 1; r < homes_.size(); ++r) largest = size(r) > size(largest) ? r : largest;
      if (homes_.empty() || size(largest) == 0) return;
      spilled_[largest] = true;
    }
  }

  [[nodiscard]] Room room_for(const Thrift& thrift) const {
    const u64 bytes = free_bytes_ - resident_bytes();
    const u64 full_bytes =
        std::max<u64>(std::min({bytes, ideal_window_bytes, device_.page_bytes}), 1);
    const auto full_stops = static_cast<double>(divide_up(bytes_of(streamed_), full_bytes));
    return {bytes, device_.page_bytes,
            std::min<double>(thrift.most_stops * full_stops, most_dispatches), most_groups_,
            device_.takes_spirv()};
  }

  /// In host memory.
  [[nodiscard]] IntervalSet addresses_of(u32 r, const IntervalSet& elements) const {
    const auto start =
        static_cast<i64>(job_.bound[r].address + program_.resources()[r].header_bytes);
    const auto step = static_cast<i64>(stride(r));
    std::vector<Interval> bytes;
    for (const auto [low, high] : elements)
      bytes.push_back({start + low * step, start + (high + 1) * step - 1});
    return IntervalSet(std::move(bytes));
  }

  /// A reader is uploaded one stop ahead of the results that overwrite it. One that looks further
  /// back than that cannot stream.
  bool hold_back_overtaken(const Trip& trip) {
    for (u32 r = 0; r < homes_.size(); ++r) {
      for (const u32 w : homes_[r].snapshot_of) {
        IntervalSet overwritten;
        for (std::size_t n = 2; n < trip.stops.size() && streamed_[r] && streamed_[w]; ++n) {
          overwritten |= addresses_of(w, trip.stops[n - 2].held[w]);
          if ((overwritten & addresses_of(r, trip.stops[n].held[r])).empty()) continue;
          hold_back(r, fmt::format("'{}' would overwrite it too early", job_.bound[w].name));
          return true;
        }
      }
    }
    return false;
  }

  [[nodiscard]] double times_moved(const Trip& trip, u32 r) const {
    u64 moved = 0;
    for (std::size_t n = 0; n < trip.stops.size() && streamed_[r]; ++n) {
      const IntervalSet& held = trip.stops[n].held[r];
      moved += held.count();
      if (n > 0) moved -= kept_between(trip.stops[n - 1].held[r], held, trip.windows[r]).count();
    }
    return static_cast<double>(moved) / std::max(job_.bound[r].length, 1U);
  }

  std::string waste_of(const Trip& trip, u32 r) {
    return fmt::format("its windows move it {:.0f} times over, as {}", times_moved(trip, r),
                       reach_.widest_access(r, middle_of(job_.grid())));
  }

  bool hold_back_wasteful(const Trip& trip, const Thrift& thrift) {
    const u32 worst = std::ranges::max(std::views::iota(0U, narrow<u32>(homes_.size())), {},
                                       [&](u32 r) { return times_moved(trip, r); });
    if (times_moved(trip, worst) <= thrift.most_moves) return false;
    hold_back(worst, waste_of(trip, worst));
    return true;
  }

  [[noreturn]] void refuse() const {
    std::string reasons;
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (!is_resident(r)) continue;
      reasons += fmt::format("\n  '{}' ({}) cannot stream: {}", job_.bound[r].name,
                             readable_bytes(job_.bound[r].bytes), obstacles_[r]);
    }
    const std::string spilling = device_.takes_spirv()
                                     ? fmt::format("Only {} may be left in host memory instead.",
                                                   readable_bytes(device_.spill_bytes))
                                     : "The Vulkan backend would leave it in host memory.";
    fail(
        Error::Kind::memory,
        "the job needs more device memory than the {} that the memory limit leaves:{}\nWhat cannot "
        "stream needs at least {}, or indices that keep each workgroup to a small part of it. {}",
        readable_bytes(free_bytes_), reasons, readable_bytes(resident_bytes()), spilling);
  }

  const Program& program_;
  const Job& job_;
  const Capabilities& device_;
  u64 free_bytes_;
  Reach& reach_;
  const std::vector<Home>& homes_;
  double most_groups_ = std::numeric_limits<double>::infinity();
  /// These three are by resource.
  std::vector<bool> streamed_;
  std::vector<bool> spilled_;
  std::vector<std::string> obstacles_;
  std::optional<Trip> trip_;
};

}  // namespace

std::optional<Trip> choose_streams(const Program& program, const Job& job,
                                   const Capabilities& device, u64 free_bytes, const Forced& forced,
                                   Reach& reach, std::vector<Home>& homes) {
  u64 most_needed = 0;
  for (const Job::Bound& bound : job.bound) most_needed += 2 * buffer_bytes_for(bound.bytes);
  if (most_needed < std::min(free_bytes, worth_streaming_bytes) && !forced.window_groups &&
      !job.part)
    return {};

  StreamChooser chooser(program, job, device, free_bytes, reach, homes);
  std::optional trip = chooser.choose(forced.window_groups);
  for (u32 r = 0; r < homes.size(); ++r) chooser.settle(r, homes[r]);
  return trip;
}

}  // namespace quire::plan
