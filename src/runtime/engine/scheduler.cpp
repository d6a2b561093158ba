#include "runtime/engine/scheduler.hpp"

#include <algorithm>

namespace quire::runtime {

void Scheduler::fail(const std::string& reason) {
  enter([&] {
    if (!failure_) failure_ = reason;
  });
}

void Scheduler::check(const detail::Outcome* call) const {
  if (failure_)
    quire::fail(Error::Kind::lost, "the device is lost ({}); open a new one", *failure_);
  if (is_over(call)) quire::fail("the call was interrupted");
}

Task<bool> Scheduler::step_aside(std::function<bool()> holds) {
  const Caller call = std::exchange(caller_, nullptr);
  const u64 turns = turns_;
  std::exception_ptr error;
  ++aside_;
  try {
    co_await until(std::move(holds), call.get());
  } catch (...) {
    error = std::current_exception();
  }
  --aside_;
  co_await turn(call);
  if (error) std::rethrow_exception(error);
  co_return turns_ != turns + 1;
}

std::coroutine_handle<> Scheduler::take_ready() {
  std::coroutine_handle<> next;
  const auto ready = std::ranges::find_if(
      waiting_, [](const Waiting& waiting) { return waiting.condition->await_ready(); });
  if (ready != waiting_.end()) {
    next = ready->coroutine;
    waiting_.erase(ready);
  } else if (!caller_ && !line_.empty()) {
    next = line_.front();
    line_.pop_front();
  }
  return next;
}

}  // namespace quire::runtime
