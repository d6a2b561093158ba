#include "plan/routes.hpp"

#include <bit>

#include "plan/pages.hpp"

namespace quire::plan {

namespace {

/// It bounds the steps of a plan. By then a trip's transfers are a small part of its time.
constexpr u32 most_passes_a_trip = 64;
constexpr double most_visits = 1 << 18;
/// A tile may be this much shorter than the passes' trail. Below that, the device spends its time
/// on moving margins.
constexpr u64 longest_trail_in_tiles = 4;

class RouteFinder {
 public:
  RouteFinder(const Program& program, const Job& job, Router& router, const Room& room)
      : program_(program), job_(job), router_(router), room_(room), grid_(job.grid()) {}

  FoundTrip run() {
    // Powers of two, so that windows end where blocks and pages do.
    Trip trip;
    for (std::size_t axis = 0; axis < 3; ++axis)
      trip.route.tile[axis] = std::bit_ceil(grid_.extent(axis));
    Box where = grid_;
    while (!fits_with_one_pass(trip)) {
      if (!trip.stops.empty()) where = trip.stops.back().visits[0].box;
      if (tile_of(trip.route).volume() == 1 || trip.route.stop_count(grid_) > room_.most_stops)
        return {std::nullopt, largest_window(trip), where};
      halve(trip.route, where);
    }
    if (std::optional longer = with_more_passes(trip.route)) trip = std::move(*longer);
    router_.add_untouched(trip,
                          [&](const Trip& grown) { return is_ideal(grown) && has_room(grown); });
    trip.alternates = room_.overlaps_transfers && trip.stops.size() > 1 &&
                      2 * total_bytes(trip, &WindowSize::elements) <= room_.bytes;
    return {std::move(trip)};
  }

 private:
  static Box tile_of(const Route& route) { return {{}, route.tile}; }

  [[nodiscard]] u64 bytes_of(u32 r, u64 elements) const {
    return router_.streams(r) ? elements * program_.resources()[r].array->stride : 0;
  }

  [[nodiscard]] u64 total_bytes(const Trip& trip, u64 WindowSize::* part) const {
    u64 total = 0;
    for (u32 r = 0; r < trip.windows.size(); ++r) {
      if (const u64 bytes = bytes_of(r, trip.windows[r].*part)) total += buffer_bytes_for(bytes);
    }
    return total;
  }

  [[nodiscard]] u32 largest_window(const Trip& trip) const {
    const auto bytes = [&](u32 r) { return bytes_of(r, trip.windows[r].elements); };
    u32 largest = 0;
    for (u32 r = 1; r < trip.windows.size(); ++r) largest = bytes(r) > bytes(largest) ? r : largest;
    return largest;
  }

  [[nodiscard]] bool is_ideal(const Trip& trip) const {
    return total_bytes(trip, &WindowSize::elements) <= ideal_window_bytes + mebibyte;
  }

  [[nodiscard]] bool has_room(const Trip& trip, bool for_margins = true) const {
    const u32 largest = largest_window(trip);
    const u64 margins = for_margins ? total_bytes(trip, &WindowSize::margin) : 0;
    return bytes_of(largest, trip.windows[largest].elements) <= room_.window_bytes &&
           total_bytes(trip, &WindowSize::elements) + margins <= room_.bytes;
  }

  bool fits_with_one_pass(Trip& trip) {
    const double groups = tile_of(trip.route).volume();
    const double stops = trip.route.stop_count(grid_);
    if (stops > room_.most_stops) return false;
    // Where the windows can hardly be made smaller, they need only fit.
    const bool is_last_try = groups == 1 || 2 * stops > room_.most_stops;
    const bool fits = router_.follow(trip, [&](const Trip& so_far) {
      return groups <= room_.most_groups && (is_last_try || is_ideal(so_far)) &&
             has_room(so_far, !is_last_try);
    });
    if (fits && !has_room(trip)) {
      for (WindowSize& size : trip.windows) size.margin = 0;
    }
    return fits;
  }

  /// The bytes that the larger half of a box reaches.
  u64 bytes_after_halving(const Box& box, std::size_t axis, u64 half) {
    u64 most = 0;
    for (u64 first = box.first[axis]; first < box.end[axis]; first += half) {
      const Visit visit{0, box.slab(axis, first, std::min(first + half, box.end[axis]))};
      const std::vector held = router_.held_for({&visit, 1});
      u64 bytes = 0;
      for (u32 r = 0; r < held.size(); ++r) bytes += bytes_of(r, held[r].count());
      most = std::max(most, bytes);
    }
    return most;
  }

  /// On the last axis, unless another gains clearly more.
  void halve(Route& route, const Box& where) {
    std::optional<u64> least;
    for (const std::size_t axis : {2U, 1U, 0U}) {
      if (route.tile[axis] == 1) continue;
      const u64 bytes = bytes_after_halving(where, axis, route.tile[axis] / 2);
      if (least && bytes >= *least - *least / 8) continue;
      least = bytes;
      route.axis = axis;
    }
    route.tile[route.axis] /= 2;
  }

  std::optional<Trip> with_more_passes(Route route) {
    if (job_.passes == 1 || grid_.volume() == 0 || !router_.can_overlap_passes()) return {};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (axis != route.axis && route.tile[axis] < grid_.end[axis]) return {};
    }
    const u64 tile = route.tile[route.axis];
    if (!find_lag(route)) return {};
    for (u32 most = most_passes_a_trip; most > 1; most /= 2) {
      route.passes = static_cast<u32>(divide_up(job_.passes, divide_up(job_.passes, most)));
      const u64 trail = route.lag * (route.passes - 1);
      if (route.goes_round && trail >= grid_.end[route.axis]) continue;
      for (u64 length = std::max(tile, std::bit_ceil(trail));
           length > 0 && longest_trail_in_tiles * length >= trail; length /= 2) {
        route.tile[route.axis] = length;
        if (route.stop_count(grid_) * route.passes > most_visits) break;
        Trip trip{route};
        if (!router_.follow(trip, [&](const Trip& so_far) { return has_room(so_far); })) continue;
        if (router_.keeps_order(route)) return trip;
        break;
      }
    }
    return {};
  }

  /// The least at which a few passes keep their order. A trip is checked again once it is chosen.
  bool find_lag(Route& route) {
    const u64 tile = route.tile[route.axis];
    route.passes = std::min(job_.passes, 3U);
    for (route.lag = 0; route.lag <= tile; route.lag = std::max<u64>(2 * route.lag, 1)) {
      for (const bool goes_round : {false, true}) {
        route.goes_round = goes_round;
        if (router_.keeps_order(route)) return true;
      }
    }
    return false;
  }

  const Program& program_;
  const Job& job_;
  Router& router_;
  const Room& room_;
  Box grid_;
};

}  // namespace

FoundTrip find_trip(const Program& program, const Job& job, Router& router, const Room& room) {
  return RouteFinder(program, job, router, room).run();
}

}  // namespace quire::plan
