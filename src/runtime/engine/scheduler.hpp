// Decides which suspended coroutine goes on. It has no threads and never blocks.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/outcome.hpp"
#include "runtime/engine/task.hpp"
#include "support/numbers.hpp"

namespace quire::runtime {

class Scheduler {
 public:
  using Caller = std::shared_ptr<detail::Outcome>;

  struct Condition {
    Scheduler& scheduler;
    const std::function<bool()>& holds;
    const detail::Outcome* call;

    [[nodiscard]] bool await_ready() const { return scheduler.is_over(call) || holds(); }
    void await_suspend(std::coroutine_handle<> self) { scheduler.waiting_.push_back({this, self}); }
    void await_resume() const { scheduler.check(call); }
  };

  struct Turn {
    Scheduler& scheduler;
    const Caller& call;

    [[nodiscard]] bool await_ready() const { return !scheduler.caller_ && scheduler.line_.empty(); }
    void await_suspend(std::coroutine_handle<> self) { scheduler.line_.push_back(self); }
    void await_resume() {
      scheduler.caller_ = call;
      ++scheduler.turns_;
    }
  };

  /// While one lives, the call that has the turn goes on even if it is stopped.
  class Unstoppable {
   public:
    explicit Unstoppable(Scheduler& scheduler) : scheduler_(scheduler) { ++scheduler_.shields_; }
    ~Unstoppable() { --scheduler_.shields_; }
    Unstoppable(const Unstoppable&) = delete;
    Unstoppable& operator=(const Unstoppable&) = delete;

   private:
    Scheduler& scheduler_;
  };

  /// Throws if the device fails first, or the call is stopped: by default, the one with the turn.
  Task<> until(std::function<bool()> holds, const detail::Outcome* call = nullptr) {
    Condition condition{*this, holds, call != nullptr ? call : caller_.get()};
    co_await condition;
  }

  /// As `until`, for what another thread does. No callback tells of it, so the engine must look.
  Task<> until_set(const std::atomic<bool>& flag) {
    watched_ = true;
    co_await until([&flag] { return flag.load(); });
    watched_ = false;
    ++events_;
  }
  [[nodiscard]] bool needs_watching() const { return watched_; }

  /// Calls take turns in the order they were made. One keeps its turn while it waits.
  Turn turn(const Caller& call) { return {*this, call}; }
  void end_turn() {
    caller_.reset();
    watched_ = false;
  }
  /// As `until`, but the call lets later ones go first. It has the turn again when this returns or
  /// throws, and learns whether any did.
  Task<bool> step_aside(std::function<bool()> holds);
  /// Whether a call has stepped aside, and none has the turn.
  [[nodiscard]] bool is_left_aside() const { return aside_ > 0 && !caller_; }
  /// The call that has the turn.
  [[nodiscard]] const Caller& caller() const { return caller_; }

  /// A callback for the backend, after which coroutines that it made ready go on.
  template <class... Args>
  std::function<void(Args...)> callback(auto body) {
    return [this, body = std::move(body)](Args... arguments) {
      ++events_;
      enter([&] { body(std::move(arguments)...); });
    };
  }

  /// What the backend gives to the callback that `start` passes it.
  template <class T>
  Task<T> result_of(auto start) {
    const auto result = std::make_shared<std::optional<T>>();
    start(callback<T>([result](T value) { *result = std::move(value); }));
    co_await until([&] { return result->has_value(); });
    co_return std::move(result->value());
  }

  /// Runs `body`, and then whatever can go on, unless an outer call is about to.
  void enter(auto&& body) {
    const bool outermost = !std::exchange(entered_, true);
    body();
    if (!outermost) return;
    while (const std::coroutine_handle<> next = take_ready()) next.resume();
    entered_ = false;
    if (on_rest) on_rest();
  }

  /// Called when nothing more can go on.
  std::function<void()> on_rest;

  [[nodiscard]] bool entered() const { return entered_; }
  /// How many callbacks have come, to tell a busy spell from a quiet one.
  [[nodiscard]] u64 events() const { return events_; }

  /// From now on every wait, and every `check`, throws.
  void fail(const std::string& reason);
  [[nodiscard]] bool failed() const { return failure_.has_value(); }
  /// Throws as a wait would.
  void check() const { check(caller_.get()); }

 private:
  struct Waiting {
    const Condition* condition;
    std::coroutine_handle<> coroutine;
  };

  [[nodiscard]] bool is_over(const detail::Outcome* call) const {
    return failure_ || (call->stopped && (shields_ == 0 || call != caller_.get()));
  }
  void check(const detail::Outcome* call) const;
  std::coroutine_handle<> take_ready();

  std::vector<Waiting> waiting_;
  std::deque<std::coroutine_handle<>> line_;
  Caller caller_;
  u64 turns_ = 0;
  u32 aside_ = 0;
  u32 shields_ = 0;
  bool entered_ = false;
  bool watched_ = false;
  u64 events_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace quire::runtime
