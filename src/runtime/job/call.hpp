// A request to run a kernel, and the ways to carry one out.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "plan/job.hpp"
#include "runtime/job/pipelines.hpp"
#include "runtime/memory/view.hpp"
#include "runtime/runtime.hpp"

namespace quire::runtime {

/// The data behind one operand: a view if it is on the device, or else host memory.
struct Argument {
  View view{};
  HostArray host{};
  /// If it is in another layout. `host` then has only a size, until a job makes a whole copy there.
  std::shared_ptr<detail::Repacking> repacking{};
  /// For a texture on the device, in place of `view`.
  std::shared_ptr<backend::Texture> texture{};
};

struct Call {
  std::shared_ptr<Pipelines> kernel;
  /// Its operands' sizes and places are filled in when the call's turn comes.
  plan::Request request;
  /// One for each operand, and then the count, if the grid is on the device.
  std::vector<Argument> arguments;
  std::function<void(double)> progress{};
};

/// Fills in the sizes and places of its operands, as they are now, and picks its kernel's form.
void describe(Call& call);

/// Runs the calls in order, once all are planned and their pipelines built. With `ticks`, the
/// device's clock before and after lands there: once, or for each call if there is room for that.
Task<> execute(Runtime& runtime, std::span<Call> calls, HostArray ticks, detail::Caller caller);

/// These two let later calls go first while they wait for the compiler.
Task<> build_ahead(Runtime& runtime, Call& call);
Task<> await_builds(Runtime& runtime, std::vector<Build> builds);

Task<std::string> explain(Runtime& runtime, Call& call);

}  // namespace quire::runtime
