// Decides which suspended coroutine goes on. It has no threads and never blocks.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/task.hpp"
#include "support/numbers.hpp"

namespace quire::runtime {

class Scheduler {
 public:
  struct Condition {
    Scheduler& scheduler;
    const std::function<bool()>& holds;

    [[nodiscard]] bool await_ready() const { return scheduler.failure_ || holds(); }
    void await_suspend(std::coroutine_handle<> self) {
      scheduler.waiting_.push_back({&holds, self});
    }
    void await_resume() const { scheduler.check(); }
  };

  struct Turn {
    Scheduler& scheduler;

    [[nodiscard]] bool await_ready() const {
      return !scheduler.turn_taken_ && scheduler.line_.empty();
    }
    void await_suspend(std::coroutine_handle<> self) { scheduler.line_.push_back(self); }
    void await_resume() { scheduler.turn_taken_ = true; }
  };

  /// Throws if the device fails first.
  Task<> until(std::function<bool()> holds) {
    Condition condition{*this, holds};
    co_await condition;
  }

  /// Calls take turns in the order they were made. One keeps its turn while it waits.
  Turn turn() { return {*this}; }
  void end_turn() { turn_taken_ = false; }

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
  /// How many callbacks have come, to tell a slow device from a stuck one.
  [[nodiscard]] u64 events() const { return events_; }

  /// From now on every wait, and every `check`, throws.
  void fail(const std::string& reason);
  void check() const;

 private:
  struct Waiting {
    const std::function<bool()>* holds;
    std::coroutine_handle<> coroutine;
  };

  std::coroutine_handle<> take_ready();

  std::vector<Waiting> waiting_;
  std::deque<std::coroutine_handle<>> line_;
  bool turn_taken_ = false;
  bool entered_ = false;
  u64 events_ = 0;
  std::optional<std::string> failure_;
};

}  // namespace quire::runtime
