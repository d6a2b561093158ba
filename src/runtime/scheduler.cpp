#include "runtime/scheduler.hpp"

#include <algorithm>

namespace quire::runtime {

void Scheduler::fail(const std::string& reason) {
  enter([&] {
    if (!failure_) failure_ = reason;
  });
}

void Scheduler::check() const {
  if (failure_) quire::fail("the device is lost ({}); open a new one", *failure_);
}

std::coroutine_handle<> Scheduler::take_ready() {
  std::coroutine_handle<> next;
  const auto ready = std::ranges::find_if(
      waiting_, [&](const Waiting& waiting) { return failure_ || (*waiting.holds)(); });
  if (ready != waiting_.end()) {
    next = ready->coroutine;
    waiting_.erase(ready);
  } else if (!turn_taken_ && !line_.empty()) {
    next = line_.front();
    line_.pop_front();
  }
  return next;
}

}  // namespace quire::runtime
