#include "support/process.hpp"

#include <atomic>
#include <thread>

#include "os/process.hpp"

namespace quire {

namespace {

std::atomic<u32> generation = 0;
std::atomic<u32> delays = 0;
std::atomic<bool> exiting = false;
/// A callback may call `exit`, and must not wait for itself.
thread_local u32 own_delays = 0;

void note_fork() {
  ++generation;
  delays = own_delays;
}

}  // namespace

u32 fork_generation() {
  [[maybe_unused]] static const bool is_counting = (os::after_fork(note_fork), true);
  return generation;
}

void leak(std::shared_ptr<void> object) {
  // In a list, so that a leak checker knows that it is meant.
  struct Kept {
    std::shared_ptr<void> object;
    Kept* earlier = nullptr;
  };
  static std::atomic<Kept*> latest = nullptr;
  auto* const kept = new Kept{std::move(object)};
  kept->earlier = latest.exchange(kept);
}

void ExitDelay::arm() {
  os::before_unloading([] {
    exiting = true;
    while (delays > own_delays) std::this_thread::yield();
  });
}

ExitDelay::ExitDelay() : too_late_((++own_delays, ++delays, exiting)) {}

ExitDelay::~ExitDelay() {
  --own_delays;
  --delays;
}

}  // namespace quire
