// The browser's event loop makes the backend's callbacks, so nothing here polls or blocks.

#include "backend/web/promise.hpp"
#include "runtime/engine/engine.hpp"

namespace quire::detail {

namespace web = backend::web;
using namespace std::chrono_literals;

struct Engine::State : std::enable_shared_from_this<State> {
  void begin(std::shared_ptr<backend::Backend> backend, const DeviceOptions& options,
             std::shared_ptr<Outcome> outcome) {
    runtime.emplace(std::move(backend), options);
    runtime->context.scheduler.on_rest = [this] {
      if (!runtime->due.empty() || (self && (runtime->unfinished == 0 || needs_flush()))) soon();
      if (runtime->context.scheduler.failed()) return;
      if (!self) flush_soon();
      if (runtime->queue.in_flight() && runtime->context.timeout > 0s &&
          !std::exchange(watching, true))
        watch(0s);
    };
    start([](runtime::Runtime& opened) { return opened.open(); }, std::move(outcome));
  }

  void start(runtime::Operation operation, std::shared_ptr<Outcome> outcome) {
    self = shared_from_this();
    runtime->start(std::move(operation), std::move(outcome));
  }

  /// The user's callbacks, and the end of the runtime, come with none of its code on the stack.
  /// A timer is dear, and by then the calls that came together have often submitted their batch.
  void soon() {
    if (std::exchange(is_soon, true)) return;
    web::when_settled(web::val::undefined(), nullptr,
                      [state = shared_from_this()](const web::val&, const std::string&) {
                        state->is_soon = false;
                        for (const auto& callback : std::exchange(state->runtime->due, {}))
                          callback();
                        state->flush_soon();
                        if (state->runtime->unfinished == 0) state->self.reset();
                      });
  }

  void after(Seconds delay, std::function<void()> callback) {
    web::when_settled(
        glue().call<web::val>("sleep", delay.count()), this,
        [callback = std::move(callback)](const web::val&, const std::string&) { callback(); });
  }

  [[nodiscard]] bool needs_flush() const {
    return !flushing && !runtime->context.scheduler.failed() && runtime->queue.has_batch();
  }

  /// Once the page has made all the calls that it can without yielding.
  void flush_soon() {
    if (!needs_flush()) return;
    flushing = true;
    after(0s, [this] {
      flushing = false;
      runtime->flush();
    });
  }

  /// It counts short ticks and not the clock, since no news can come while the page is busy, and
  /// since a timer takes no delay of over 24 days.
  void watch(Seconds stalled) {
    const Seconds tick = std::min<Seconds>(runtime->context.timeout / 4, 250ms);
    after(tick, [this, stalled = stalled + tick, events = runtime->context.scheduler.events()] {
      const runtime::Scheduler& scheduler = runtime->context.scheduler;
      watching = runtime->queue.in_flight() && !scheduler.failed();
      if (!watching) return;
      if (scheduler.events() != events) return watch(0s);
      if (stalled < runtime->context.timeout) return watch(stalled);
      runtime->time_out();
    });
  }

  ~State() { web::forget(this); }

  std::optional<runtime::Runtime> runtime;
  /// Keeps calls going after their handles are gone.
  std::shared_ptr<State> self;
  bool is_soon = false;
  bool flushing = false;
  bool watching = false;
};

Engine::Engine() : state_(std::make_shared<State>()) {}

Engine::~Engine() = default;

std::shared_ptr<Outcome> Engine::open(const DeviceOptions& options) {
  auto outcome = std::make_shared<Outcome>();
  backend::open(options, [state = state_, options, outcome](
                             std::shared_ptr<backend::Backend> backend, const std::string& reason) {
    if (backend) return state->begin(std::move(backend), options, outcome);
    outcome->refuse(Error(Error::Kind::lost, reason));
    for (const auto& callback : std::exchange(outcome->callbacks, {})) callback();
  });
  return outcome;
}

std::shared_ptr<Outcome> Engine::open(std::shared_ptr<backend::Backend> backend,
                                      const DeviceOptions& options) {
  auto outcome = std::make_shared<Outcome>();
  state_->begin(std::move(backend), options, outcome);
  return outcome;
}

std::shared_ptr<Outcome> Engine::start(runtime::Operation operation) {
  auto outcome = std::make_shared<Outcome>();
  state_->start(std::move(operation), outcome);
  return outcome;
}

void Engine::stop(Outcome& outcome) {
  if (!outcome.ready) state_->runtime->stop(outcome);
}

bool Engine::wait_for(const Outcome& outcome, Seconds /*timeout*/) {
  if (!outcome.ready)
    fail("a browser cannot block: co_await the form of this call that ends in _async");
  return true;
}

void Engine::on_ready(Outcome& outcome, std::function<void()> callback) {
  if (!outcome.ready) return outcome.callbacks.push_back(std::move(callback));
  web::when_settled(
      web::val::undefined(), nullptr,
      [callback = std::move(callback)](const web::val&, const std::string&) { callback(); });
}

void Engine::with_runtime(const std::function<void(runtime::Runtime&)>& look) {
  state_->runtime->context.scheduler.enter([&] { look(*state_->runtime); });
}

void Engine::release(std::shared_ptr<void> object) {
  with_runtime([&](runtime::Runtime&) { object.reset(); });
}

const runtime::Context& Engine::context() const { return state_->runtime->context; }

}  // namespace quire::detail
