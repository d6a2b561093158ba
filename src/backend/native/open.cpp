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

native::Machine machine_with(std::vector<native::Finder> finders) {
  const std::scoped_lock lock(environment_mutex);
  return {std::move(finders), add_own_cpu_driver, environment_variable("QUIRE_DEVICE"),
          environment_variable("QUIRE_BACKEND")};
}

native::Machine this_machine() {
  return machine_with({{"vulkan", vulkan::find_adapters}, {"webgpu", wgpu::find_adapters}});
}

std::shared_ptr<Backend> open_on(const native::Machine& machine, const DeviceOptions& options) {
  std::unique_lock lock(environment_mutex);
  const native::Candidate chosen = native::choose(machine, options);
  lock.unlock();
  return native::one_at_a_time(chosen.open());
}

}  // namespace

std::shared_ptr<Backend> native::open_with(Finder finder, const DeviceOptions& options) {
  Machine machine = machine_with({std::move(finder)});
  machine.default_backend = machine.finders[0].backend;
  return open_on(machine, options);
}

void open(const DeviceOptions& options,
          const Callback<std::shared_ptr<Backend>, std::string>& done) {
  std::shared_ptr<Backend> backend;
  std::string reason;
  try {
    backend = open_on(this_machine(), options);
  } catch (const std::exception& error) {
    reason = error.what();
  }
  done(std::move(backend), std::move(reason));
}

std::vector<Adapter> list_adapters() {
  const native::Machine machine = this_machine();
  const std::scoped_lock lock(environment_mutex);
  std::vector<Adapter> adapters;
  for (const native::Candidate& each : native::list(machine)) adapters.push_back(each.adapter);
  return adapters;
}

}  // namespace quire::backend
