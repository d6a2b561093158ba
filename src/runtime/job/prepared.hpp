// A job between its plan and its commands.
#pragma once

#include "plan/steps.hpp"
#include "runtime/job/call.hpp"

namespace quire::runtime {

struct Prepared {
  plan::Plan plan;
  /// One for each of the plan's shaders.
  std::vector<Build> builds{};
  /// One for each of the plan's bindings. They are kept only for a plan with no memory of its own.
  std::vector<std::shared_ptr<backend::BindGroup>> groups{};
  /// Of all the passes together, and the memory that the scratch takes.
  u64 dispatches = 0;
  u64 scratch_bytes = 0;
  /// Null for a job that is never tailored.
  std::shared_ptr<Habit> habit{};

  /// Whether none is still being compiled.
  [[nodiscard]] bool is_built() const {
    return std::ranges::all_of(builds, [](const Build& build) { return build->has_value(); });
  }
  /// Once that is so. Throws if one has failed.
  void check_builds() const {
    for (const Build& build : builds) pipeline_of(build->value());
  }
};

/// The jobs that are to run before a call, and have not yet.
using Earlier = std::span<const std::shared_ptr<Prepared>>;

/// Plans the call and starts to build its pipelines, unless its kernel has run the same job before.
/// Unless `wants_best`, general shaders serve while tailored ones are being built.
Task<std::shared_ptr<Prepared>> prepare(Runtime& runtime, Call& call, Earlier earlier,
                                        bool wants_best);
/// For a device that has refused an allocation. It is built, and not kept for next time.
Task<std::shared_ptr<Prepared>> prepare_with_pages(Runtime& runtime, Call& call, u64 page_bytes);

/// Adds to `text` how each of a sequence's calls would be done, after those before it.
Task<> explain_steps(Runtime& runtime, std::span<Call> calls, std::string& text);

}  // namespace quire::runtime
