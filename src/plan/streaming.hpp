// What becomes of the copies that a job needs, if the device has no room for them all.
#pragma once

#include "plan/trip.hpp"
#include "plan/tuning.hpp"

namespace quire::plan {

/// Turns temporaries into streams where they would not fit in `free_bytes`, or are large enough for
/// overlapped transfers to pay, and gives their trip. What can neither fit nor stream is spilled.
/// Throws if the job cannot be made to fit.
std::optional<Trip> choose_streams(const Program& program, const Job& job,
                                   const Capabilities& device, u64 free_bytes, const Forced& forced,
                                   Reach& reach, std::vector<Home>& homes);

}  // namespace quire::plan
