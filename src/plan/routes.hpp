// The search for a trip whose windows fit in the memory that there is.
#pragma once

#include "plan/trip.hpp"

namespace quire::plan {

struct Room {
  /// For all the windows, and for any one.
  u64 bytes = 0;
  u64 window_bytes = 0;
  double most_stops = 0;
  /// Of one pass at one stop.
  double most_groups = 0;
  /// Whether the device can transfer while it computes.
  bool overlaps_transfers = false;
};

struct FoundTrip {
  std::optional<Trip> trip{};
  /// If there is none: the array with the largest window, and the workgroups at which they did not
  /// fit.
  u32 culprit = 0;
  Box where{};
};

FoundTrip find_trip(const Program& program, const Job& job, Router& router, const Room& room);

/// Windows that fill the staging ring are enough to keep the link busy.
inline constexpr u64 ideal_window_bytes = 96 * mebibyte;

}  // namespace quire::plan
