#include "api/access.hpp"
#include "support/trace.hpp"

namespace quire {

using detail::Access;
using runtime::Runtime;
using runtime::Task;

std::vector<Adapter> adapters() { return backend::list_adapters(); }

Future<Device> Device::open_async(const DeviceOptions& options) {
  const auto engine = std::make_shared<detail::Engine>();
  return Access::future(engine, engine->open(options)).transform([engine] {
    return Access::device(engine);
  });
}

const Adapter& Device::adapter() const { return engine_->description().adapter; }

Limits Device::limits() const {
  const Capabilities& device = engine_->capabilities();
  Limits limits{device.page_bytes,
                0,
                device.workgroups,
                device.storage_buffers,
                device.workgroup_invocations,
                device.workgroup_bytes};
  engine_->with_runtime([&](Runtime& runtime) { limits.memory_limit = runtime.pool.limit(); });
  return limits;
}

Stats Device::stats() const {
  Stats stats;
  engine_->with_runtime([&](Runtime& runtime) { stats = runtime.context.stats; });
  return stats;
}

Future<Kernel> Device::compile_async(std::string_view source, const CompileOptions& options) const {
  std::shared_ptr<runtime::Pipelines> kernel;
  try {
    const trace::Span span("compile");
    kernel = std::make_shared<runtime::Pipelines>(
        compile::Program(source, options, engine_->capabilities()),
        runtime::Pipelines::Author::user);
  } catch (const Error& error) {
    // As any other call's, the error comes through the future.
    const auto outcome = std::make_shared<detail::Outcome>();
    outcome->refuse(error.kind() == Error::Kind::internal ? error
                                                          : as_kind(Error::Kind::source, error));
    return Access::future(engine_, outcome).transform([] { return Access::kernel(nullptr); });
  }
  const auto state = std::make_shared<detail::KernelState>(engine_, kernel);
  return Access::start(engine_,
                       [kernel](Runtime& runtime) -> Task<> {
                         kernel->warn_of_source(runtime.context);
                         co_return;
                       })
      .transform([state] { return Access::kernel(state); });
}

Task<> detail::hand_over(Runtime& runtime) {
  runtime.queue.submit();
  const backend::Backend& backend = *runtime.context.backend;
  return runtime.context.scheduler.until([&backend] { return !backend.holds_work_back(); });
}

Future<> Device::submit_async() const { return Access::start(engine_, detail::hand_over); }

Task<> detail::await_idle(Runtime& runtime) {
  runtime.staging.expect_idle();
  co_return;
}

Future<> Device::wait_async() const { return Access::start(engine_, detail::await_idle); }

}  // namespace quire
