#include "runtime/runtime.hpp"

#include <algorithm>
#include <cmath>

#include "embedded/fold.hpp"
#include "embedded/long_loop.hpp"
#include "embedded/summary.hpp"

namespace quire::runtime {

namespace {

/// Growth copies up to a page. On wgpu-native, random reads slow down over many smaller ones.
constexpr u64 largest_page_bytes = 1 * gibibyte;

u64 memory_limit(const backend::Backend& backend, const DeviceOptions& options) {
  return options.memory_limit != 0 ? options.memory_limit : backend.description().memory_bytes;
}

Capabilities lowered(const backend::Backend& backend, const DeviceOptions& options) {
  Capabilities device = backend.description().capabilities;
  const auto lower = [](auto& limit, u64 most) {
    if (most != 0 && most < limit)
      limit = static_cast<std::remove_reference_t<decltype(limit)>>(most);
  };
  const auto has = [&](std::string_view feature) {
    return std::ranges::count(backend.description().adapter.features, feature) > 0;
  };
  device.features = {has("f16"), has("f64"), has("i64"), has("subgroups"), has("atomic64")};
  lower(device.workgroups, 65535);
  lower(device.workgroups, options.max_workgroups);
  if (options.max_storage_buffers != 0) {
    // It then binds each page, as such a device would.
    lower(device.storage_buffers, options.max_storage_buffers);
    if (std::exchange(device.page_tables, false)) lower(device.bindings, Capabilities{}.bindings);
  }
  if (options.max_storage_buffers != 0 || options.page_bytes != 0) device.allocation_bytes = 0;
  // Where the device's memory is the machine's, the two share what quire may take of that.
  if (backend.description().adapter.kind != Adapter::Kind::discrete)
    device.spill_bytes -= std::min(device.spill_bytes, memory_limit(backend, options));
  lower(device.immediates, backend::Dispatch::max_immediates);
  lower(device.uniform_bytes, 64 * kibibyte);
  lower(device.storage_bytes, 2 * gibibyte - 64 * kibibyte);
  device.storage_bytes = round_down(device.storage_bytes, 64 * kibibyte);
  device.page_bytes = std::min(device.storage_bytes, largest_page_bytes);
  // Growth keeps up to a page in reserve, which must be a small part of what is allowed.
  lower(device.page_bytes,
        options.page_bytes != 0 ? options.page_bytes : memory_limit(backend, options) / 4);
  return device;
}

Detached perform(Runtime& runtime, Operation operation, std::shared_ptr<detail::Outcome> outcome) {
  Scheduler& scheduler = runtime.context.scheduler;
  ++runtime.unfinished;
  co_await scheduler.turn(outcome);
  const u64 earlier = runtime.staging.expected();
  try {
    scheduler.check();
    co_await operation(runtime);
    co_await runtime.queue.settle();
    scheduler.check();
  } catch (...) {
    outcome->error = std::current_exception();
  }
  scheduler.end_turn();

  // Even after an error, since the caller may free the memory that they are to land in.
  if (const u64 expected = runtime.staging.expected(); expected != earlier) {
    try {
      co_await runtime.staging.landed(expected, outcome.get());
    } catch (...) {
      runtime.staging.forsake(*outcome);
      if (!outcome->error) outcome->error = std::current_exception();
    }
  }
  operation = nullptr;
  std::ranges::move(std::exchange(outcome->callbacks, {}), std::back_inserter(runtime.due));
  outcome->ready = true;
  --runtime.unfinished;
}

/// Mesa 22.3's lavapipe ends every loop after 65,535 turns, and says nothing.
Task<> refuse_if_loops_are_cut(Runtime& runtime) {
  const std::array<u32, 4> turns{70'000};
  Utility probe(runtime.context, runtime.queue, embedded::long_loop);
  const auto unused = co_await runtime.context.allocate(binding_alignment, backend::Usage::page);
  const auto group = co_await probe.bind(sizeof turns, all_of(*unused), all_of(*runtime.control));
  probe.dispatch(group, turns, 1);
  // Now, since `unused` is gone at once if what follows fails.
  runtime.queue.submit();
  std::array<u32, 1> counted{};
  const Region result({runtime.control.get(), 0, sizeof counted});
  co_await runtime.transfers.download(result, HostArray::of(counted));
  co_await runtime.staging.all_landed();
  const Adapter& adapter = runtime.context.backend->description().adapter;
  if (counted[0] != turns[0]) {
    fail(Error::Kind::lost,
         "the driver of '{}' ({}) ended a loop of {} turns after {}, so its results cannot be "
         "trusted; install a newer Mesa, or choose another adapter",
         adapter.name, adapter.driver, turns[0], counted[0]);
  }
}

}  // namespace

Runtime::Runtime(std::shared_ptr<backend::Backend> backend, const DeviceOptions& options)
    : context{backend, lowered(*backend, options),
              std::isfinite(options.timeout.count()) ? options.timeout : Seconds{},
              options.on_warning, options.on_print},
      pool(context, queue, memory_limit(*backend, options)),
      folder(context, queue, embedded::fold),
      summarizer(context, queue, embedded::summary) {
  backend->on_failure([this](const std::string& reason) { context.scheduler.fail(reason); });
}

void Runtime::start(Operation operation, std::shared_ptr<detail::Outcome> outcome) {
  context.scheduler.enter([&] { perform(*this, std::move(operation), std::move(outcome)); });
}

void Runtime::stop(detail::Outcome& call) {
  if (!call.stoppable || call.ready) return;
  context.scheduler.enter([&] {
    call.stopped = true;
    staging.forsake(call);
  });
}

void Runtime::flush() {
  context.scheduler.enter([&] { queue.submit(); });
}

bool Runtime::is_busy() const {
  return unfinished > 0 ||
         (!context.scheduler.failed() && (queue.has_batch() || queue.in_flight()));
}

void Runtime::time_out() {
  give_up(fmt::format("it finished no work within the time-out of {} s", context.timeout.count()));
}

void Runtime::give_up(const std::string& reason) {
  context.backend->abandon();
  context.scheduler.fail(reason);
}

Task<> Runtime::open() {
  co_await queue.open();
  control = co_await context.allocate(binding_alignment, backend::Usage::control);
  const backend::Description& device = context.backend->description();
  if (device.adapter.kind == Adapter::Kind::cpu && device.capabilities.dialect != Dialect::tint) {
    co_await refuse_if_loops_are_cut(*this);
  }
  context.stats = {.staging_bytes = context.stats.staging_bytes};
}

}  // namespace quire::runtime
