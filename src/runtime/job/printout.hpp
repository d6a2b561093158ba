// Reads a job's notes: the lines of each pass, and in the end its report.
#pragma once

#include "plan/notes.hpp"
#include "runtime/job/call.hpp"

namespace quire::runtime {

class Printout {
 public:
  /// For a job, in all its passes.
  static constexpr std::size_t most_lines = 1000;

  /// Gives the call in hand the lines of the last pass, in the order of their invocations.
  Task<> read_lines(Runtime& runtime, const plan::Program& program, const plan::Job& job,
                    Region header, Region lines);
  /// Says how many there were besides.
  void close(Context& context, const plan::Program& program);

 private:
  u64 given_ = 0;
  u64 dropped_ = 0;
  /// Whether lines were given from a bucket that had no room for all.
  bool has_gaps_ = false;
};

/// Of a failed assertion, or of the sanitizer.
Task<std::optional<Error>> read_report(Runtime& runtime, Pipelines& kernel, const plan::Job& job,
                                       Region header);

}  // namespace quire::runtime
