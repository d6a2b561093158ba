// Runs a shader compiler on threads of its own, so that the device goes on being served.
#pragma once

#include <list>

#include "backend/backend.hpp"

namespace quire::backend::native {

/// One thread uses it at a time.
class Background {
 public:
  Background() = default;
  /// Waits for the work that has begun.
  ~Background();
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  /// `work` must not throw. Both functions are destroyed by whoever polls.
  void start(std::function<void()> work, Callback<> done);
  /// Calls `done` for the work that has ended.
  void poll();
  /// The same, once the work that has begun has ended.
  void finish();
  /// Leaves the work to itself, with all that it holds.
  void abandon();

 private:
  struct Job;

  std::list<std::shared_ptr<Job>> jobs_;
};

}  // namespace quire::backend::native
