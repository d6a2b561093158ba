// Whoever waits polls the device, so a blocking call runs on its caller's thread from start to end.
// A thread of the engine's own polls only for calls that nobody is waiting for, and makes all of
// the user's callbacks.

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "runtime/engine.hpp"

namespace quire::detail {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Spins at first, since most waits are short, then sleeps for a small part of the wait so far.
void back_off(Clock::duration quiet) {
  if (quiet < 3ms) return std::this_thread::yield();
  std::this_thread::sleep_for(std::min<Clock::duration>(quiet / 128, 1ms));
}

}  // namespace

struct Engine::State {
  /// Makes the callbacks that are due, and gives how long the device has been quiet.
  Clock::duration poll() {
    runtime::Context& context = runtime->context;
    context.backend->poll();
    if (!runtime->due.empty()) wake.notify_one();
    const Clock::time_point now = Clock::now();
    if (std::exchange(events_seen, context.scheduler.events()) != context.scheduler.events())
      quiet_since = now;
    if (timeout > 0s && now - quiet_since > timeout && runtime->unfinished > 0) {
      runtime->time_out(timeout);
    }
    return now - quiet_since;
  }

  void drive() {
    std::unique_lock lock(mutex);
    for (auto busy_at = Clock::now();
         !stopping || runtime->unfinished > 0 || !runtime->due.empty();) {
      if (!runtime->due.empty()) {
        auto callbacks = std::exchange(runtime->due, {});
        lock.unlock();
        for (const auto& callback : callbacks) callback();
        callbacks.clear();
        lock.lock();
      } else if (runtime->unfinished > 0 && waiters == 0) {
        const Clock::duration quiet = poll();
        busy_at = Clock::now();
        lock.unlock();
        back_off(quiet);
        lock.lock();
      } else {
        // Looking in now and then spares each short wait the cost of waking this thread.
        if (runtime->unfinished > 0) busy_at = Clock::now();
        parked = Clock::now() - busy_at > 100ms;
        wake.wait_for(lock, parked ? 1h : 2ms);
        if (std::exchange(parked, false)) busy_at = Clock::now();
      }
    }
  }

  /// Recursive, since dropping a handle takes it, and a user's progress callback may drop one.
  std::recursive_mutex mutex;
  std::condition_variable_any wake;
  std::optional<runtime::Runtime> runtime;
  Seconds timeout{};
  u64 events_seen = 0;
  Clock::time_point quiet_since;
  u32 waiters = 0;
  bool parked = false;
  bool stopping = false;
  std::thread driver;
};

Engine::Engine() : state_(std::make_shared<State>()) {}

Engine::~Engine() {
  if (!state_->driver.joinable()) return;
  {
    const std::scoped_lock lock(state_->mutex);
    state_->stopping = true;
  }
  state_->wake.notify_one();
  if (state_->driver.get_id() == std::this_thread::get_id()) {
    state_->driver.detach();
  } else {
    state_->driver.join();
  }
}

std::shared_ptr<Outcome> Engine::open(const DeviceOptions& options) {
  auto outcome = std::make_shared<Outcome>();
  backend::open(options.adapter,
                [&](std::shared_ptr<backend::Backend> backend, const std::string& reason) {
                  if (backend) {
                    outcome = open(std::move(backend), options);
                  } else {
                    outcome->refuse(Error(reason));
                  }
                });
  return outcome;
}

std::shared_ptr<Outcome> Engine::open(std::shared_ptr<backend::Backend> backend,
                                      const DeviceOptions& options) {
  state_->runtime.emplace(std::move(backend), options);
  state_->timeout = options.timeout;
  state_->driver = std::thread([state = state_] { state->drive(); });
  return start([](runtime::Runtime& runtime) { return runtime.open(); });
}

std::shared_ptr<Outcome> Engine::start(runtime::Operation operation) {
  auto outcome = std::make_shared<Outcome>();
  const std::scoped_lock lock(state_->mutex);
  const bool was_idle = state_->runtime->unfinished == 0;
  state_->runtime->start(std::move(operation), outcome);
  if (!outcome->ready && was_idle) state_->quiet_since = Clock::now();
  if (!outcome->ready && state_->parked) state_->wake.notify_one();
  return outcome;
}

bool Engine::wait_for(const Outcome& outcome, Seconds timeout) {
  if (outcome.ready) return true;
  const Clock::time_point start = Clock::now();
  std::unique_lock lock(state_->mutex);
  if (state_->runtime->context.scheduler.entered()) {
    fail("a progress callback must not use the device");
  }
  ++state_->waiters;
  for (auto quiet = state_->poll(); !outcome.ready && Clock::now() - start < timeout;
       quiet = state_->poll()) {
    lock.unlock();
    back_off(quiet);
    lock.lock();
  }
  --state_->waiters;
  return outcome.ready;
}

void Engine::on_ready(Outcome& outcome, std::function<void()> callback) {
  if (!state_->runtime) return callback();
  const std::scoped_lock lock(state_->mutex);
  (outcome.ready ? state_->runtime->due : outcome.callbacks).push_back(std::move(callback));
  state_->wake.notify_one();
}

void Engine::with_runtime(const std::function<void(runtime::Runtime&)>& look) {
  const std::scoped_lock lock(state_->mutex);
  state_->runtime->context.scheduler.enter([&] { look(*state_->runtime); });
}

const runtime::Context& Engine::context() const { return state_->runtime->context; }

}  // namespace quire::detail
