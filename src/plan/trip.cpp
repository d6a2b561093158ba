#include "plan/trip.hpp"

namespace quire::plan {

namespace {

/// A gap that is no longer than one of these is moved too, which costs less than another run.
constexpr u64 least_gap_bytes = 1024;
constexpr u64 least_gap_share = 32;
/// Less is sent again rather than kept.
constexpr u64 least_margin_bytes = 256;

IntervalSet without_small_gaps(const IntervalSet& elements, u64 stride, std::size_t most_runs) {
  const u64 widest = std::max(least_gap_bytes / stride, elements.count() / least_gap_share);
  std::vector<Interval> all(elements.begin(), elements.end());
  for (const Interval gap : IntervalSet({elements.hull()}) - elements) {
    if (gap.count() <= widest) all.push_back(gap);
  }
  IntervalSet runs(std::move(all));
  runs.coarsen(most_runs);
  return runs;
}

/// What some workgroups do to each memory, which is named by the resource that it starts in.
struct Use {
  explicit Use(std::size_t resources) : touched(resources), written(resources) {}

  void operator|=(const Use& other) {
    for (std::size_t r = 0; r < touched.size(); ++r) {
      touched[r] |= other.touched[r];
      written[r] |= other.written[r];
    }
  }

  [[nodiscard]] bool clashes_with(const Use& other) const {
    for (std::size_t r = 0; r < touched.size(); ++r) {
      if (!(written[r] & other.touched[r]).empty() || !(touched[r] & other.written[r]).empty())
        return true;
    }
    return false;
  }

  std::vector<IntervalSet> touched;
  std::vector<IntervalSet> written;
};

}  // namespace

double Route::stop_count(const Box& grid) const {
  Box tiles;
  for (std::size_t a = 0; a < 3 && grid.volume() > 0; ++a) {
    const u64 trail = a == axis ? (passes - 1) * lag * (goes_round ? 2 : 1) : 0;
    tiles.end[a] = divide_up(grid.extent(a) + trail, tile[a]);
  }
  return tiles.volume();
}

IntervalSet kept_between(const IntervalSet& held, const IntervalSet& next, const WindowSize& size) {
  return size.margin > 0 || held == next ? held & next : IntervalSet();
}

std::vector<Visit> Router::visits_at(const Route& route, u64 stop) const {
  const Box grid = job_.grid();
  if (route.passes == 1) {
    Box box;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const u64 tiles = divide_up(grid.extent(axis), route.tile[axis]);
      box.first[axis] = grid.first[axis] + stop % tiles * route.tile[axis];
      box.end[axis] = std::min(box.first[axis] + route.tile[axis], grid.end[axis]);
      stop /= tiles;
    }
    return {{0, box}};
  }
  std::vector<Visit> visits;
  const auto total = static_cast<i64>(grid.end[route.axis]);
  const auto tile = static_cast<i64>(route.tile[route.axis]);
  for (u32 pass = 0; pass < route.passes; ++pass) {
    const auto behind = static_cast<i64>(pass * route.lag);
    const i64 start = route.goes_round ? behind : 0;
    const i64 first = static_cast<i64>(stop) * tile - behind;
    const Interval here = analysis::overlap({first, first + tile - 1}, {start, start + total - 1});
    for (i64 at = here.low; at <= here.high; at += total - at % total) {
      const i64 end = std::min(here.high + 1 - at + at % total, total);
      visits.push_back(
          {pass, grid.slab(route.axis, static_cast<u64>(at % total), static_cast<u64>(end))});
    }
  }
  return visits;
}

std::vector<IntervalSet> Router::held_for(std::span<const Visit> visits) {
  std::vector<IntervalSet> held(homes_.size());
  for (const Visit& visit : visits) {
    const std::vector<Reach::Touch>& touches = reach_.at(visit.box);
    for (u32 r = 0; r < held.size(); ++r) {
      if (streamed_[r]) held[r] |= touches[r].elements;
    }
  }
  if (const auto pair = job_.ping_pong) held[pair->first] = held[pair->second] |= held[pair->first];
  for (u32 r = 0; r < held.size(); ++r) {
    if (streamed_[r])
      held[r] =
          without_small_gaps(held[r], program_.resources()[r].array->stride, most_runs(program_));
  }
  return held;
}

bool Router::follow(Trip& trip, const RoomTest& has_room) {
  trip.stops.clear();
  trip.windows.assign(homes_.size(), {});
  const auto count = static_cast<u64>(trip.route.stop_count(job_.grid()));
  for (u64 n = 0; n < count; ++n) {
    Stop stop{visits_at(trip.route, n)};
    if (stop.visits.empty()) continue;
    stop.held = held_for(stop.visits);
    for (u32 r = 0; r < homes_.size(); ++r) {
      if (!streamed_[r]) continue;
      const IntervalSet& held = stop.held[r];
      WindowSize& size = trip.windows[r];
      size.elements = std::max(size.elements, held.count());
      size.runs = std::max(size.runs, runs_for(held.size(), program_));
      if (trip.stops.empty() || trip.stops.back().held[r] == held) continue;
      const u64 stride = program_.resources()[r].array->stride;
      const u64 common = (trip.stops.back().held[r] & held).count();
      // The device copies whole words.
      if (stride % 4 == 0 && common * stride >= least_margin_bytes)
        size.margin = std::max(size.margin, common);
    }
    trip.stops.push_back(std::move(stop));
    if (!has_room(trip)) return false;
  }
  return has_room(trip);
}

bool Router::is_written(u32 resource) const { return program_.facts().resources[resource].written; }

bool Router::can_overlap_passes() const {
  // Ranges know nothing of texels.
  if (std::ranges::any_of(job_.handles, &Job::Handle::written)) return false;
  for (u32 r = 0; r < homes_.size(); ++r) {
    const Resource& resource = program_.resources()[r];
    // Ranges know only elements.
    const bool has_fixed_part = !resource.array || resource.header_bytes > 0;
    if ((has_fixed_part && is_written(r)) || !homes_[r].snapshot_of.empty()) return false;
    // If the job is stopped, one of the two must hold a whole pass.
    if (job_.swaps(r) && job_.bound[r].on_device()) return false;
  }
  return true;
}

bool Router::keeps_order(const Route& route) {
  std::vector<Use> by_pass(route.passes, Use(homes_.size()));
  const auto count = static_cast<u64>(route.stop_count(job_.grid()));
  for (u64 n = 0; n < count; ++n) {
    std::vector<Use> here(route.passes, Use(homes_.size()));
    for (const auto& [pass, box] : visits_at(route, n)) {
      const std::vector<Reach::Touch>& touches = reach_.at(box);
      for (u32 r = 0; r < homes_.size(); ++r) {
        const u32 memory = pass % 2 == 1 ? job_.partner_of(r) : r;
        here[pass].touched[memory] |= touches[r].elements;
        if (is_written(r)) here[pass].written[memory] |= touches[r].elements;
      }
    }
    // Within a stop the passes are in order.
    Use later(homes_.size());
    for (u32 pass = route.passes; pass-- > 0;) {
      if (here[pass].clashes_with(later)) return false;
      later |= by_pass[pass];
      by_pass[pass] |= here[pass];
    }
  }
  return true;
}

void Router::add_untouched(Trip& trip, const RoomTest& has_room) const {
  if (!job_.ping_pong || !streamed_[job_.ping_pong->first]) return;
  const auto [from, to] = *job_.ping_pong;
  std::vector<Interval> touched;
  for (const Stop& stop : trip.stops)
    touched.insert(touched.end(), stop.held[from].begin(), stop.held[from].end());
  const IntervalSet untouched =
      IntervalSet(0, i64{job_.bound[from].length} - 1) - IntervalSet(std::move(touched));
  for (Trip larger{trip.route, {}, trip.windows};
       larger.windows[to].elements < untouched.count();) {
    larger.windows[from].elements = larger.windows[to].elements *= 2;
    if (has_room(larger)) trip.windows = larger.windows;
  }
  const auto most = static_cast<i64>(trip.windows[from].elements);
  for (const auto [low, high] : untouched) {
    for (i64 first = low; first <= high; first += most) {
      Stop& stop = trip.stops.emplace_back(Stop{{}, std::vector<IntervalSet>(homes_.size())});
      stop.held[from] = stop.held[to] = {first, std::min(first + most - 1, high)};
    }
  }
}

}  // namespace quire::plan
