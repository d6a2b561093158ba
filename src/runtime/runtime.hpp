// One device's runtime. Its coroutines are the same natively and in a browser; only the Engine,
// which drives them, differs.
#pragma once

#include <atomic>
#include <exception>

#include "runtime/pipelines.hpp"
#include "runtime/transfers.hpp"

namespace quire::detail {

/// How a call ended.
struct Outcome {
  /// For a call that ends before it reaches the runtime.
  void refuse(const Error& reason) {
    error = std::make_exception_ptr(reason);
    ready = true;
  }

  std::atomic<bool> ready = false;
  std::exception_ptr error;
  std::vector<std::function<void()>> callbacks;
  /// Earlier calls that this one builds on. Their errors count as its own, and come first.
  std::vector<std::shared_ptr<Outcome>> causes;
};

}  // namespace quire::detail

namespace quire::runtime {

struct Runtime;

/// One call of the public interface. It has the device to itself until it returns. The call is
/// finished once its downloads have landed too.
using Operation = std::function<Task<>(Runtime&)>;

struct Runtime {
  Runtime(std::shared_ptr<backend::Backend> backend, const DeviceOptions& options);

  void start(Operation operation, std::shared_ptr<detail::Outcome> outcome);

  /// Gives the device up as lost.
  void time_out(Seconds timeout);

  /// The first operation.
  Task<> open();

  Context context;
  Queue queue{context};
  Pool pool;
  Staging staging{context, queue};
  Transfers transfers{context, queue, pool, staging};
  /// Folds a grid that is on the device, into `control`.
  Utility folder;
  /// For indirect counts and timestamps.
  std::shared_ptr<backend::Buffer> control;

  /// The kernels of the primitives, by a name for their source.
  std::map<std::string, std::shared_ptr<Pipelines>> library;

  std::size_t unfinished = 0;
  /// The callbacks of finished calls, for the engine to make outside the runtime.
  std::vector<std::function<void()>> due;
};

}  // namespace quire::runtime
