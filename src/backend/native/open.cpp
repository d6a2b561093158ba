// Joins the native backends to this process: its environment, and the CPU driver that came with it.

#include <mutex>

#include "backend/native/choice.hpp"
#include "backend/native/cpu_driver.hpp"
#include "backend/native/one_at_a_time.hpp"

namespace quire::backend {

namespace {

/// Held while looking for adapters, since the loader reads what CpuDriverInEnvironment changes.
std::mutex environment_mutex;

native::Machine machine_with(std::vector<native::Finder> finders) {
  const std::scoped_lock lock(environment_mutex);
  return {std::move(finders), native::offer_cpu_driver, os::variable("QUIRE_DEVICE"),
          os::variable("QUIRE_BACKEND")};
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
