// Whoever waits polls the device, so a blocking call runs on its caller's thread from start to end.
// A thread of the engine's own sees to the work that nobody is waiting for, and makes all of the
// user's callbacks.

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "backend/native/traced.hpp"
#include "os/process.hpp"
#include "runtime/engine/engine.hpp"
#include "support/process.hpp"

namespace quire::detail {

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// How long a closing device waits for work that its user has tried to interrupt.
constexpr Seconds grace = 1s;
/// The engine's thread compiles kernels, and makes the user's callbacks.
constexpr std::size_t driver_stack_bytes = 8 * mebibyte;

/// Spins at first, since most waits are short, then sleeps for a small part of the wait so far.
void back_off(Clock::duration quiet) {
  if (quiet < 3ms) return std::this_thread::yield();
  os::sleep_for(std::min<Clock::duration>(quiet / 128, 1ms));
}

}  // namespace

struct Engine::State {
  /// Makes the callbacks that are due, and gives how long the device has been quiet.
  Clock::duration poll() {
    runtime::Context& context = runtime->context;
    if (context.scheduler.is_left_aside() && runtime->queue.is_quiet()) runtime->flush();
    context.backend->poll();
    if (context.scheduler.needs_watching()) context.scheduler.enter([] {});
    if (!runtime->due.empty()) wake.notify_one();
    const Clock::time_point now = Clock::now();
    if (!runtime->queue.in_flight()) interrupted = false;
    // News lets calls go on, and the time that they took is not the device's.
    if (std::exchange(events_seen, context.scheduler.events()) != context.scheduler.events()) {
      quiet_since = now;
      return {};
    }
    const Seconds stalled = runtime->queue.stalled_for();
    if (context.timeout > 0s && stalled > context.timeout) runtime->time_out();
    if (stopping && interrupted && stalled > grace) runtime->give_up("it was closed");
    return now - quiet_since;
  }

  /// As `poll`, for the engine's thread. It also starts what the last call left waiting.
  std::optional<Clock::duration> look_in() {
    const ExitDelay delay;
    if (delay.too_late() && (!stopping || !driver.joinable())) return std::nullopt;
    if (runtime->unfinished == 0) runtime->flush();
    return poll();
  }

  void drive() {
    std::unique_lock lock(mutex);
    for (auto busy_at = Clock::now(); !stopping || runtime->is_busy() || !runtime->due.empty();) {
      if (!runtime->due.empty()) {
        auto callbacks = std::exchange(runtime->due, {});
        lock.unlock();
        for (const auto& callback : callbacks) callback();
        callbacks.clear();
        lock.lock();
      } else if ((runtime->unfinished > 0 || stopping) && waiters == 0) {
        const Clock::duration quiet = look_in().value_or(1h);
        busy_at = Clock::now();
        lock.unlock();
        back_off(quiet);
        lock.lock();
      } else {
        // Looking in now and then spares each short wait the cost of waking this thread.
        if (runtime->is_busy()) busy_at = Clock::now();
        parked = Clock::now() - busy_at > 100ms;
        wake.wait_for(lock, parked ? 1h : 2ms);
        if (std::exchange(parked, false)) busy_at = Clock::now();
        if (waiters == 0 && runtime->is_busy() && runtime->queue.is_quiet()) look_in();
      }
    }
  }

  [[nodiscard]] bool is_inherited() const { return generation != fork_generation(); }

  std::unique_lock<std::recursive_mutex> lock() {
    if (is_inherited()) {
      fail(Error::Kind::lost,
           "this device was opened before a fork, and cannot be used in the child; start processes "
           "by 'spawn' or 'forkserver', or open no device until after the fork");
    }
    return std::unique_lock(mutex);
  }

  const u32 generation = fork_generation();
  /// Recursive, since dropping a handle takes it, and a user's progress callback may drop one.
  std::recursive_mutex mutex;
  std::condition_variable_any wake;
  std::optional<runtime::Runtime> runtime;
  u64 events_seen = 0;
  Clock::time_point quiet_since;
  u32 waiters = 0;
  bool parked = false;
  bool stopping = false;
  /// Whether a call was stopped since the device was last idle.
  bool interrupted = false;
  os::Thread driver;
};

Engine::Engine() : state_(std::make_shared<State>()) {}

Engine::~Engine() {
  if (state_->is_inherited()) leak(state_);
  if (state_->is_inherited() || !state_->driver.joinable()) return;
  {
    const std::scoped_lock lock(state_->mutex);
    state_->stopping = true;
  }
  state_->wake.notify_one();
  if (state_->driver.is_current()) {
    state_->driver = {};
  } else {
    state_->driver.join();
  }
}

std::shared_ptr<Outcome> Engine::open(const DeviceOptions& options) {
  auto outcome = std::make_shared<Outcome>();
  backend::open(options, [&](std::shared_ptr<backend::Backend> backend, const std::string& reason) {
    if (backend) {
      outcome = open(std::move(backend), options);
    } else {
      outcome->refuse(Error(Error::Kind::lost, reason));
    }
  });
  return outcome;
}

std::shared_ptr<Outcome> Engine::open(std::shared_ptr<backend::Backend> backend,
                                      const DeviceOptions& options) {
  try {
    backend = backend::native::traced(std::move(backend));
  } catch (const Error& error) {
    auto outcome = std::make_shared<Outcome>();
    outcome->refuse(error);
    return outcome;
  }
  state_->runtime.emplace(std::move(backend), options);
  ExitDelay::arm();
  state_->driver = os::Thread(driver_stack_bytes, [state = state_]() mutable {
    state->drive();
    // If a callback dropped the last handle, the device closes here, and nothing waits for that.
    const ExitDelay delay;
    if (delay.too_late() && state.use_count() == 1) leak(state);
    state.reset();
  });
  if (!state_->driver.joinable())
    fail(Error::Kind::lost, "no thread could be started for the device");
  return start([](runtime::Runtime& runtime) { return runtime.open(); });
}

std::shared_ptr<Outcome> Engine::start(runtime::Operation operation) {
  auto outcome = std::make_shared<Outcome>();
  const auto lock = state_->lock();
  const bool was_idle = state_->runtime->unfinished == 0;
  state_->runtime->start(std::move(operation), outcome);
  if (!outcome->ready && was_idle) state_->quiet_since = Clock::now();
  if (state_->parked && state_->runtime->is_busy()) state_->wake.notify_one();
  return outcome;
}

void Engine::stop(Outcome& outcome) {
  if (outcome.ready || state_->is_inherited()) return;
  const auto lock = state_->lock();
  state_->interrupted = true;
  state_->runtime->stop(outcome);
}

bool Engine::wait_for(const Outcome& outcome, Seconds timeout) {
  if (outcome.ready) return true;
  const Clock::time_point start = Clock::now();
  auto lock = state_->lock();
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
  const auto lock = state_->lock();
  (outcome.ready ? state_->runtime->due : outcome.callbacks).push_back(std::move(callback));
  state_->wake.notify_one();
}

void Engine::with_runtime(const std::function<void(runtime::Runtime&)>& look) {
  const auto lock = state_->lock();
  state_->runtime->context.scheduler.enter([&] { look(*state_->runtime); });
}

std::unique_lock<std::recursive_mutex> Engine::lock() { return state_->lock(); }

void Engine::release(std::shared_ptr<void> object) {
  const ExitDelay delay;
  const bool races_exit = delay.too_late() && state_->driver.is_current();
  if (state_->is_inherited() || races_exit) return leak(std::move(object));
  with_runtime([&](runtime::Runtime&) { object.reset(); });
}

const runtime::Context& Engine::context() const { return state_->runtime->context; }

}  // namespace quire::detail
