// A desktop resets a GPU that one dispatch has held for two seconds, and none can be interrupted.
// So one that may be long goes in slices, each sized by the time that the last took.
#pragma once

#include <chrono>

#include "plan/job.hpp"

namespace quire::runtime {

/// The bit widths of the numbers in a job that a loop might count up to.
using Magnitudes = std::vector<std::uint8_t>;

/// What is known of the time that a kernel's threads take.
class Speed {
 public:
  /// In threads.
  struct Slices {
    u64 first = 0;
    u64 most = 0;
  };

  /// Nothing if the dispatch will be short. `fill` is how many threads the device runs at once.
  [[nodiscard]] std::optional<Slices> slices_for(u64 threads, u64 fill, bool is_brief,
                                                 const Magnitudes& job) const;
  /// Of a dispatch that went in slices.
  void note(u64 threads, Seconds taken, const Capabilities& device, const Magnitudes& job);

  /// The slice that follows one of so many threads.
  static u64 after(u64 threads, Seconds taken, const Capabilities& device, const Slices& slices);

 private:
  /// In the time of one slice, when it was last timed, and the job that it was timed in.
  std::optional<u64> threads_;
  Magnitudes timed_;
};

Magnitudes magnitudes_of(const plan::Job& job, std::span<const plan::Operand> operands);

}  // namespace quire::runtime
