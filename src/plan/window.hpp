// A host array passes through the device, a window at a time. The queue keeps the steps in order,
// and the staging rings let the host fill and empty buffers while the device copies and computes.
#pragma once

#include "plan/residence.hpp"

namespace quire::plan {

/// One streamed array, through one trip.
class Window {
 public:
  /// Where its elements are on the host.
  struct Backing {
    /// Those that have been stored, and all of them unless it `is_new`.
    Place home;
    bool is_new = false;
    /// What the rest hold. Zeros, if there is nothing.
    std::optional<Place> source{};
  };

  /// `residence` has its buffers, and goes on naming the one to bind if it `alternates`.
  Window(Residence& residence, bool alternates, u64 stride, const WindowSize& size,
         const Backing& backing);

  /// What the device would keep on moving to `next`.
  [[nodiscard]] IntervalSet kept_for(const IntervalSet& next) const {
    return kept_between(held_, next, size_);
  }
  [[nodiscard]] const IntervalSet& held() const { return held_; }
  [[nodiscard]] const Place& home() const { return backing_.home; }

  /// Drops what it does not keep, whether or not that was stored.
  void move_to(Steps& steps, const IntervalSet& next);
  /// Some of what it holds.
  void store(Steps& steps, const IntervalSet& elements);
  /// Output that no window has reached is zero.
  void zero_the_rest(Steps& steps);

 private:
  /// Of some elements, in memory that has those of `layout` end to end.
  [[nodiscard]] Place place_in(const Place& memory, const IntervalSet& layout, Interval part) const;
  [[nodiscard]] Place place_on_host(const Place& memory, Interval part) const;

  Place& buffer_;
  Place& second_;
  bool alternates_;
  u64 stride_;
  WindowSize size_;
  Backing backing_;
  IntervalSet held_;
  /// The elements that are not yet at home.
  IntervalSet unstored_;
};

}  // namespace quire::plan
