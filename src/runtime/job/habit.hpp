// What a kernel's jobs of one size have had in common, and how long they have taken together. Once
// that would have paid for a compile several times over, they get shaders of their own.
#pragma once

#include "plan/job.hpp"

namespace quire::runtime {

class Habit {
 public:
  /// From the first of the jobs.
  explicit Habit(const plan::Request& request);

  /// Takes in a job that is about to run.
  void count(const plan::Request& request);
  /// For a pass that fills the device so many times over.
  void note_fills(double fills);
  /// For one that was waited for.
  void note_time(Seconds taken);
  /// True once, when a pass is worth waiting for to learn its time.
  bool asks_for_timing();

  /// Once true, it stays so.
  bool repays(Seconds compile_time);
  /// A word that has ever changed is not steady, so each costs at most one more plan and compile.
  void mark_steady_words(plan::Request& request) const;

  /// Whether one of the jobs was given shaders that serve any size.
  bool has_general_shaders = false;

 private:
  struct Uniform {
    std::size_t operand;
    std::vector<u32> first;
    plan::SteadyWords steady;
  };

  std::vector<Uniform> uniforms_;
  u64 jobs_ = 0;
  u64 passes_ = 0;
  /// Of one pass.
  Seconds least_time_{};
  Seconds measured_time_{};
  bool has_asked_ = false;
  bool has_repaid_ = false;
};

}  // namespace quire::runtime
