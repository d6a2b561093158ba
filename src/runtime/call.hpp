// A request to run a kernel, and the ways to carry one out.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "plan/job.hpp"
#include "runtime/pipelines.hpp"
#include "runtime/runtime.hpp"
#include "runtime/view.hpp"

namespace quire::runtime {

/// The data behind one operand: a view if it is on the device, or else host memory.
struct Argument {
  View view{};
  HostArray host{};
};

struct Call {
  std::shared_ptr<Pipelines> kernel;
  /// Its operands' sizes and places are filled in when the call's turn comes.
  plan::Request request;
  std::vector<Argument> arguments;
  /// The count, if the grid is on the device.
  View grid{};
  std::function<void(double)> progress{};
};

/// Runs the calls in order, after checking them all. With `ticks`, the device's clock before and
/// after lands there.
Task<> execute(Runtime& runtime, std::span<Call> calls, HostArray ticks);

std::string explain(Runtime& runtime, Call& call);

}  // namespace quire::runtime
