// One trip of the streamed arrays through the device: the stops that it makes, the elements that
// the device holds at each, and the workgroups that run there.
//
// A trip may make several passes. Each then follows the one before it at a distance, so that it
// finds its neighbours done. No workgroup runs twice, so a kernel may do anything that its ranges
// show.
#pragma once

#include "plan/reach.hpp"

namespace quire::plan {

/// How a trip goes through the grid.
struct Route {
  /// The workgroups of a pass that run at one stop.
  std::array<u64, 3> tile{};
  u32 passes = 1;
  /// With several passes only this axis is cut, and each is `lag` workgroups behind the last.
  std::size_t axis = 0;
  u64 lag = 0;
  /// Whether each pass also starts further on, and ends by going round to the start of the grid, as
  /// it must where an edge is periodic.
  bool goes_round = false;

  [[nodiscard]] double stop_count(const Box& grid) const;
};

struct Visit {
  /// Counted from the trip's first.
  u32 pass = 0;
  Box box;
};

struct Stop {
  /// In order. There are none at a stop that only moves what no workgroup touches.
  std::vector<Visit> visits{};
  /// By resource. The two sides of a ping-pong hold the same.
  std::vector<IntervalSet> held{};
};

/// What a streamed array needs on the device, in elements.
struct WindowSize {
  u64 elements = 1;
  /// For what one stop leaves to the next. Without it, that is sent again.
  u64 margin = 0;
  u32 runs = 1;
};

struct Trip {
  Route route;
  std::vector<Stop> stops{};
  /// By resource.
  std::vector<WindowSize> windows{};
  /// Whether each array has two windows, so that one is filled or emptied as the kernel uses the
  /// other. Margins then go straight from one to the other.
  bool alternates = false;
};

/// What stays on the device from one stop to the next.
IntervalSet kept_between(const IntervalSet& held, const IntervalSet& next, const WindowSize& size);

class Router {
 public:
  using RoomTest = std::function<bool(const Trip&)>;

  /// `streamed` is by resource.
  Router(const Program& program, const Job& job, const std::vector<Home>& homes,
         std::vector<bool> streamed, Reach& reach)
      : program_(program),
        job_(job),
        homes_(homes),
        streamed_(std::move(streamed)),
        reach_(reach) {}

  [[nodiscard]] bool streams(u32 resource) const { return streamed_[resource]; }
  /// By resource.
  std::vector<IntervalSet> held_for(std::span<const Visit> visits);

  /// Adds stops until the trip is whole, or until `has_room` refuses the windows as they have
  /// grown. Gives whether it is whole.
  bool follow(Trip& trip, const RoomTest& has_room);

  /// Whether some route could make several passes a trip.
  [[nodiscard]] bool can_overlap_passes() const;
  /// Whether no workgroup comes before one of an earlier pass that it depends on.
  bool keeps_order(const Route& route);

  /// Adds the stops that bring the rest of a ping-pong's arrays through the device, in windows that
  /// it may enlarge.
  void add_untouched(Trip& trip, const RoomTest& has_room) const;

 private:
  [[nodiscard]] std::vector<Visit> visits_at(const Route& route, u64 stop) const;
  [[nodiscard]] bool is_written(u32 resource) const;

  const Program& program_;
  const Job& job_;
  const std::vector<Home>& homes_;
  std::vector<bool> streamed_;
  Reach& reach_;
};

}  // namespace quire::plan
