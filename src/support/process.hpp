// What happens to a native process behind the library's back: fork and exit.
#pragma once

#include <memory>

#include "support/numbers.hpp"

namespace quire {

/// Differs between a process and any that is forked from it. Threads and drivers do not survive
/// that, so whatever has them notes this number.
u32 fork_generation();

/// For what would hang or crash in being destroyed, such as a driver's objects in a forked child.
void leak(std::shared_ptr<void> object);

/// Keeps `exit` from unloading the drivers while a background thread is in one.
class ExitDelay {
 public:
  /// Call it after each driver is loaded, since what is registered last runs first at exit.
  static void arm();

  ExitDelay();
  ~ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ExitDelay& operator=(const ExitDelay&) = delete;

  /// If so, the drivers are to be left alone.
  [[nodiscard]] bool too_late() const { return too_late_; }

 private:
  bool too_late_;
};

}  // namespace quire
