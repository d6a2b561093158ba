// The lavapipe that may have been installed with quire. It is slow to load, so the backends are
// shown it only when it is needed.
#pragma once

#include <optional>

#include "os/process.hpp"

namespace quire::backend::native {

/// Gives whether that changed anything.
bool offer_cpu_driver();

/// Null unless it has been offered. It throws if it cannot be loaded.
os::Library load_cpu_driver();

/// wgpu-native makes its own Vulkan instance, which only the environment can tell of a driver.
/// While this lives, it names ours, if that has been offered.
class CpuDriverInEnvironment {
 public:
  CpuDriverInEnvironment();
  ~CpuDriverInEnvironment();
  CpuDriverInEnvironment(const CpuDriverInEnvironment&) = delete;
  CpuDriverInEnvironment& operator=(const CpuDriverInEnvironment&) = delete;

 private:
  std::optional<std::string> before_;
};

}  // namespace quire::backend::native
