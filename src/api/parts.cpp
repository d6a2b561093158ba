#include "support/parts.hpp"

#include "api/access.hpp"
#include "plan/division.hpp"
#include "plan/merging.hpp"
#include "plan/traps.hpp"

namespace quire::parts {

namespace {

using detail::Access;

/// Without device arrays, nothing about a job waits for its turn.
plan::Job job_of(runtime::Call& call, const Capabilities& device) {
  for (const plan::Operand& operand : call.request.operands) {
    if (operand.on_device() && !(operand.handle && operand.handle->sampling))
      fail("'{}' is on a device, where other processes cannot reach it", operand.name);
  }
  if (call.request.over.array || call.request.groups.array)
    fail("a job cannot be cut if its grid is counted on the device");
  runtime::describe(call);
  return plan::check_job(call.kernel->program(), call.request, device);
}

}  // namespace

Future<std::vector<Part>> divide(const Kernel& kernel, const std::vector<Binding>& bindings,
                                 const RunOptions& options, const Chunks& chunks) {
  const std::shared_ptr<detail::Engine>& engine = Access::state(kernel).engine;
  runtime::Call call = Access::call(kernel, bindings, options);
  const plan::Program& program = call.kernel->program();
  const plan::Job job = job_of(call, engine->capabilities());
  for (const plan::Job::Handle& handle : job.handles) {
    if (handle.written) fail("the job cannot be cut, as it writes the texture '{}'", handle.name);
  }
  return Access::start(engine,
                       [code = call.kernel, traps = plan::traps_in(program, job)](
                           runtime::Runtime& runtime) -> runtime::Task<> {
                         code->warn(runtime.context, traps);
                         co_return;
                       })
      .transform([all = plan::divide(program, job, chunks)] { return all; });
}

Future<> run(const Kernel& kernel, const std::vector<Binding>& bindings, const RunOptions& options,
             const Workgroups& workgroups) {
  std::vector<runtime::Call> calls;
  calls.push_back(Access::call(kernel, bindings, options));
  calls[0].request.part = analysis::Box{workgroups[0], workgroups[1]};
  return detail::start_calls(Access::state(kernel).engine, std::move(calls), detail::Caller::waits);
}

void merge(const Kernel& kernel, const Resource& resource, u64 offset,
           std::span<const std::byte> base, std::span<std::byte> ours,
           std::span<const std::byte> theirs) {
  const plan::Program& program = Access::state(kernel).object->program();
  const auto found = std::ranges::find(program.resources(), resource.name, &Resource::name);
  if (base.size() != ours.size() || theirs.size() != ours.size())
    fail(Error::Kind::internal, "the parts of '{}' differ in size", resource.name);
  plan::merge(program, static_cast<u32>(found - program.resources().begin()), offset, base, ours,
              theirs);
}

std::string missed_by_grid(const Kernel& kernel, const std::vector<Binding>& bindings,
                           const RunOptions& options) {
  runtime::Call call = Access::call(kernel, bindings, options);
  const plan::Job job = job_of(call, Access::state(kernel).engine->capabilities());
  return plan::missed_by_grid(call.kernel->program(), job);
}

}  // namespace quire::parts
