// The browser's event loop makes the backend's callbacks, so nothing here polls or blocks.

#include "backend/web/promise.hpp"
#include "runtime/engine.hpp"

namespace quire::detail {

namespace web = backend::web;

struct Engine::State : std::enable_shared_from_this<State> {
  void begin(std::shared_ptr<backend::Backend> backend, const DeviceOptions& options,
             std::shared_ptr<Outcome> outcome) {
    runtime.emplace(std::move(backend), options);
    timeout = options.timeout;
    runtime->context.scheduler.on_rest = [this] {
      if (!runtime->due.empty() || (self && runtime->unfinished == 0)) soon();
    };
    start([](runtime::Runtime& opened) { return opened.open(); }, std::move(outcome));
  }

  void start(runtime::Operation operation, std::shared_ptr<Outcome> outcome) {
    self = shared_from_this();
    runtime->start(std::move(operation), std::move(outcome));
    if (timeout.count() > 0 && !watching) watch();
  }

  /// The user's callbacks, and the end of the runtime, come with none of its code on the stack.
  void soon() {
    web::when_settled(web::val::undefined(), nullptr,
                      [state = shared_from_this()](const web::val&, const std::string&) {
                        for (const auto& callback : std::exchange(state->runtime->due, {}))
                          callback();
                        if (state->runtime->unfinished == 0) state->self.reset();
                      });
  }

  void watch() {
    watching = runtime->unfinished > 0;
    if (!watching) return;
    const auto check = [this, events = runtime->context.scheduler.events()](const web::val&,
                                                                            const std::string&) {
      if (runtime->unfinished > 0 && runtime->context.scheduler.events() == events)
        runtime->time_out(timeout);
      watch();
    };
    web::when_settled(web::glue().call<web::val>("sleep", timeout.count()), this, check);
  }

  ~State() { web::forget(this); }

  std::optional<runtime::Runtime> runtime;
  /// Keeps calls going after their handles are gone.
  std::shared_ptr<State> self;
  Seconds timeout{};
  bool watching = false;
};

Engine::Engine() : state_(std::make_shared<State>()) {}

Engine::~Engine() = default;

std::shared_ptr<Outcome> Engine::open(const DeviceOptions& options) {
  auto outcome = std::make_shared<Outcome>();
  backend::open(options.adapter,
                [state = state_, options, outcome](std::shared_ptr<backend::Backend> backend,
                                                   const std::string& reason) {
                  if (backend) return state->begin(std::move(backend), options, outcome);
                  outcome->refuse(Error(reason));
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

const runtime::Context& Engine::context() const { return state_->runtime->context; }

}  // namespace quire::detail
