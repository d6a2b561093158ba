// Work that is submitted cannot be called back. So a long job, or a long sequence of short ones,
// keeps only a moment's worth ahead of the device, by counting what the device has finished. That
// count is also its progress.
#pragma once

#include "runtime/job/call.hpp"

namespace quire::runtime {

class Pace {
 public:
  /// For jobs that have so many dispatches between them.
  Pace(Runtime& runtime, std::span<const Call> jobs, u64 dispatches);

  /// Follows each dispatch, with the fraction of its job that it completes.
  Task<> dispatched(double fraction);
  /// Follows each job's last. If the job has a `progress`, it waits for the device.
  Task<> finish_job();

 private:
  struct Finished;

  Task<> count_dispatch(double fraction);
  Task<> count_job();
  /// A callback for when the dispatches so far are done.
  std::function<void()> milestone();
  /// Until the device has no more than so many dispatches left.
  Task<> catch_up(u64 behind);

  Runtime& runtime_;
  /// The one in hand, and those after it.
  std::span<const Call> jobs_;
  u64 dispatches_;
  /// Null if they are too few to be worth counting.
  std::shared_ptr<Finished> finished_;
  u64 recorded_ = 0;
  u64 last_milestone_ = 0;
  u64 before_job_ = 0;
  double fraction_ = 0;
  double told_ = 0;
};

}  // namespace quire::runtime
