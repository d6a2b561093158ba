#include "backend/native/cpu_driver.hpp"

#include <atomic>

#include "backend/native/host.hpp"

namespace quire::backend::native {

namespace {

constexpr const char* added_drivers = "VK_ADD_DRIVER_FILES";

std::atomic<bool> is_offered = false;

std::filesystem::path manifest() { return private_folder() / "lavapipe.json"; }

}  // namespace

bool offer_cpu_driver() {
  // Whoever sets one of these wants no driver but those.
  if (!os::variable("VK_DRIVER_FILES").empty() || !os::variable("VK_ICD_FILENAMES").empty())
    return false;
  std::error_code missing;
  return exists(manifest(), missing) && !is_offered.exchange(true);
}

os::Library load_cpu_driver() {
  return is_offered ? open_linked_library(private_folder() / QUIRE_LAVAPIPE_FILE) : nullptr;
}

CpuDriverInEnvironment::CpuDriverInEnvironment() {
  if (!is_offered) return;
  before_ = os::variable(added_drivers);
  const std::string others = before_->empty() ? "" : *before_ + os::path_separator();
  os::set_variable(added_drivers, others + os::text_of(manifest()));
}

CpuDriverInEnvironment::~CpuDriverInEnvironment() {
  if (before_) os::set_variable(added_drivers, *before_);
}

}  // namespace quire::backend::native
