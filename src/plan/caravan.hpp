// The windows of all the streamed arrays, as they go from stop to stop through one trip.
//
// The two sides of a ping-pong trade places, and host memory that one starts from must not change.
// So the side that ends with the result is stored where that belongs, and the other in spare
// memory.
#pragma once

#include "plan/window.hpp"

namespace quire::plan {

class Caravan {
 public:
  /// `round` is which of the plan's trips this is.
  Caravan(const Program& program, Plan& plan, std::span<Residence> residences, u32 round);

  /// Stores what the last stop leaves behind, and loads what this one holds.
  void arrive(Steps& steps, std::size_t stop);
  void finish(Steps& steps);

 private:
  struct Member {
    u32 resource;
    Window window;
    /// Whether the trip may leave it with what its home does not have.
    bool changes;
    /// If nothing is needed of it after this trip, by stop, what is needed again within it.
    std::optional<std::vector<IntervalSet>> needed_later{};
  };

  [[nodiscard]] std::vector<IntervalSet> reloaded_later(u32 resource) const;
  void leave(Steps& steps, Member& member, const IntervalSet& next);

  Plan& plan_;
  const Trip& trip_;
  std::vector<Member> members_;
  std::size_t stop_ = 0;
};

}  // namespace quire::plan
