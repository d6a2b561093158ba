// Drives a runtime: with a lock and a thread natively, and from the event loop in a browser. Each
// public handle keeps its engine alive.
#pragma once

#include <memory>
#include <mutex>

#include "runtime/runtime.hpp"

namespace quire::detail {

class Engine {
 public:
  Engine();
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// Comes before all else, and nothing follows until it has succeeded.
  std::shared_ptr<Outcome> open(const DeviceOptions& options);
  /// With a backend that the caller supplies.
  std::shared_ptr<Outcome> open(std::shared_ptr<backend::Backend> backend,
                                const DeviceOptions& options);

  std::shared_ptr<Outcome> start(runtime::Operation operation);
  void stop(Outcome& outcome);
  bool wait_for(const Outcome& outcome, Seconds timeout);
  void on_ready(Outcome& outcome, std::function<void()> callback);

  /// Calls `look` while nothing else uses the runtime. It takes no turn, and must not wait.
  void with_runtime(const std::function<void(runtime::Runtime&)>& look);
  /// Keeps all other threads out of the runtime. A browser's build lacks it.
  std::unique_lock<std::recursive_mutex> lock();
  /// Destroys something of the runtime's. It does not throw.
  void release(std::shared_ptr<void> object);

  /// These never change once the device is open.
  [[nodiscard]] const Capabilities& capabilities() const { return context().capabilities; }
  [[nodiscard]] const backend::Description& description() const {
    return context().backend->description();
  }
  [[nodiscard]] const std::function<void(const std::string&)>& on_warning() const {
    return context().on_warning;
  }
  [[nodiscard]] const std::function<void(const std::string&)>& on_print() const {
    return context().on_print;
  }

 private:
  struct State;

  [[nodiscard]] const runtime::Context& context() const;

  std::shared_ptr<State> state_;
};

}  // namespace quire::detail
