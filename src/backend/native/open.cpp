// Joins the native backends to this process: its environment, and the CPU driver that came with it.

#include <cstdlib>
#include <mutex>

#include "backend/native/choice.hpp"
#include "backend/native/host.hpp"
#include "backend/native/one_at_a_time.hpp"

namespace quire::backend {

namespace {

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Lets the Vulkan loader find the lavapipe that was installed with quire, beside the system's
/// drivers. Only the environment can tell it, so this is done no earlier than it must be.
bool add_own_cpu_driver() {
  const std::string manifest = native::private_folder() / "lavapipe.json";
  const std::string others = environment_variable("VK_ADD_DRIVER_FILES");
  std::error_code missing;
  if (!std::filesystem::exists(manifest, missing) || others.find(manifest) != std::string::npos)
    return false;
  setenv("VK_ADD_DRIVER_FILES", (others.empty() ? manifest : others + ":" + manifest).c_str(), 1);
  return true;
}

/// Held while looking for adapters, since the loader reads what add_own_cpu_driver changes.
std::mutex environment_mutex;

native::Machine this_machine() {
  std::vector<native::Finder> finders{
      {"vulkan", vulkan::find_adapters},
      {"webgpu", wgpu::find_adapters},
  };
  return {std::move(finders), add_own_cpu_driver, environment_variable("QUIRE_DEVICE"),
          environment_variable("QUIRE_BACKEND")};
}

native::Candidate choose_here(const DeviceOptions& options) {
  const std::scoped_lock lock(environment_mutex);
  return native::choose(this_machine(), options);
}

}  // namespace

void open(const DeviceOptions& options,
          const Callback<std::shared_ptr<Backend>, std::string>& done) {
  std::shared_ptr<Backend> backend;
  std::string reason;
  try {
    const native::Candidate chosen = choose_here(options);
    backend = chosen.open();
    if (chosen.adapter.kind == Adapter::Kind::cpu)
      backend = native::one_at_a_time(std::move(backend));
  } catch (const std::exception& error) {
    reason = error.what();
  }
  done(std::move(backend), std::move(reason));
}

std::vector<Adapter> list_adapters() {
  const std::scoped_lock lock(environment_mutex);
  std::vector<Adapter> adapters;
  for (const native::Candidate& each : native::list(this_machine()))
    adapters.push_back(each.adapter);
  return adapters;
}

}  // namespace quire::backend
