// Work that is submitted cannot be called back. So a long job keeps only a moment's worth ahead of
// the device, by counting what the device has finished. That count is also its progress.
#pragma once

#include "runtime/job/call.hpp"

namespace quire::runtime {

class Pace {
 public:
  /// For a job of so many dispatches.
  Pace(Runtime& runtime, const Call& call, u64 dispatches);

  /// Follows each dispatch, with the fraction of the job that it completes.
  Task<> dispatched(double fraction);
  /// Follows the last. If the job has a `progress`, it waits for the device.
  Task<> finish();

 private:
  struct Finished;

  void submit();
  /// Until the device has no more than so many dispatches left.
  Task<> catch_up(u64 behind);

  Runtime& runtime_;
  const Call& call_;
  /// Null for a job that is short enough to submit whole.
  std::shared_ptr<Finished> finished_;
  u64 recorded_ = 0;
  u64 submitted_ = 0;
  double fraction_ = 0;
  double told_ = 0;
};

}  // namespace quire::runtime
