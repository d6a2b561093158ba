#include <algorithm>

#include "runtime/prepared.hpp"

namespace quire::runtime {

namespace {

using plan::Home;

/// Enough for the steps of a long sequence. Entries for arrays that are gone only take room.
constexpr std::size_t most_prepared = 512;

void describe(plan::Operand& operand, const Argument& argument) {
  if (!operand.on_device()) {
    operand.element = argument.host.element;
    operand.memory = argument.host.space;
    operand.address = argument.host.address;
    operand.bytes = argument.host.bytes;
    return;
  }
  const Storage& storage = *argument.view.storage;
  operand.element = argument.view.element;
  operand.memory = storage.identity();
  operand.address = argument.view.window.offset;
  operand.bytes = argument.view.bytes();
  operand.page_bytes = storage.page_bytes();
  operand.capacity_bytes = storage.capacity_bytes();
}

void describe(Call& call) {
  for (std::size_t i = 0; i < call.arguments.size(); ++i)
    describe(call.request.operands[i], call.arguments[i]);
  for (plan::GridRequest* grid : {&call.request.over, &call.request.groups}) {
    if (grid->array) describe(*grid->array, {call.grid});
  }
}

/// All that the plan of a job on device arrays and uniforms depends on. Empty for other jobs.
std::string key_of(const plan::Request& request) {
  if (request.checked || request.over.array || request.groups.array) return {};
  std::string key;
  key.reserve(256);
  const auto add = [&](std::initializer_list<u64> words, std::string_view text) {
    key.append(reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(u64));
    key.append(text).push_back('\0');
  };
  for (const plan::Operand& operand : request.operands) {
    if (!operand.on_device() && operand.kind != Binding::Kind::uniform) return {};
    add({operand.memory, operand.on_device() ? operand.address : ~u64{0}, operand.bytes,
         operand.element.bytes | static_cast<u64>(operand.element.scalar) << 32},
        operand.name);
  }
  for (const plan::GridRequest* grid : {&request.over, &request.groups}) {
    if (grid->size) {
      const auto [x, y, z] = *grid->size;
      add({static_cast<u64>(x), static_cast<u64>(y), static_cast<u64>(z)}, "");
    }
    key.push_back(grid->size ? '+' : '-');
  }
  add({request.passes}, request.ping_pong.from);
  return key + request.ping_pong.to;
}

std::shared_ptr<Prepared> plan_job(Runtime& runtime, const Call& call) {
  const plan::Program& program = call.kernel->program();
  const Capabilities& device = runtime.context.capabilities;
  plan::Job job = plan::check_job(program, call.request, device);
  plan::Placement placement = plan::place(program, job, device, runtime.pool.free_bytes());
  return std::make_shared<Prepared>(Prepared{std::move(job), std::move(placement)});
}

/// One call, from checking it to its last download.
class Execution {
 public:
  Execution(Runtime& runtime, Call& call) : runtime_(runtime), call_(call) {
    describe(call);
    key_ = key_of(call.request);
    const auto found = call.kernel->prepared.find(key_);
    is_bound_ = found != call.kernel->prepared.end();
    prepared_ = is_bound_ ? found->second : plan_job(runtime, call);
  }

  /// Throws what planning the dispatches would.
  void rehearse() const {
    if (!is_bound_)
      plan::expected_plan(call_.kernel->program(), job(), prepared_->placement,
                          runtime_.context.capabilities);
  }

  /// Everything that can be refused, before anything is changed.
  Task<> bind() {
    if (is_bound_) co_return;
    co_await locate(runtime_, call_, *prepared_);
    if (streams()) co_return;
    const plan::GroupRange all;
    prepared_->launches[0] =
        co_await bind_launches(runtime_, call_, *prepared_, prepared_->locations, all);
    if (job().ping_pong && job().passes > 1) {
      std::vector<Location> swapped = prepared_->locations;
      std::swap(swapped[job().ping_pong->first], swapped[job().ping_pong->second]);
      prepared_->launches[1] = co_await bind_launches(runtime_, call_, *prepared_, swapped, all);
    }
    if (key_.empty() || has_temporaries()) co_return;
    if (call_.kernel->prepared.size() >= most_prepared) call_.kernel->prepared.clear();
    call_.kernel->prepared.emplace(key_, prepared_);
  }

  Task<> run() {
    if (has_temporaries()) co_await load();
    for (u32 pass = 0; pass < job().passes; ++pass) {
      if (pass > 0 && has_temporaries()) co_await refresh_snapshots();
      if (!job().groups) co_await fold_grid();
      if (streams()) co_await stream(runtime_, call_, *prepared_, pass);
      for (const Launch& launch : prepared_->launches[job().ping_pong ? pass % 2 : 0]) {
        record(runtime_, call_, *prepared_, launch);
        co_await runtime_.queue.pace();
      }
      if (call_.progress && !streams()) call_.progress((pass + 1.0) / job().passes);
    }
    if (job().checked) co_await throw_if_faulted();
    if (job().ping_pong && job().passes % 2 == 0) {
      co_await runtime_.transfers.copy(held(job().ping_pong->first), held(job().ping_pong->second));
    }
    if (has_temporaries() || !job().idle_outputs.empty()) co_await store();
    prepared_.reset();
  }

 private:
  [[nodiscard]] const plan::Job& job() const { return prepared_->job; }
  [[nodiscard]] bool streams() const { return prepared_->placement.window_groups != 0; }
  [[nodiscard]] bool has_temporaries() const {
    return !prepared_->buffers.empty() || !prepared_->arrays.empty();
  }
  [[nodiscard]] const Argument& argument(u32 r) const {
    return call_.arguments[job().bound[r].given];
  }
  [[nodiscard]] const Region& held(u32 r) const { return prepared_->locations[r].bytes; }
  /// Of a streamed resource, only the header is held throughout.
  [[nodiscard]] HostArray host(u32 r) const {
    return part_of(argument(r).host, 0, bytes_in(held(r)));
  }
  [[nodiscard]] bool is_copied(u32 r) const {
    return prepared_->is(r, Home::Kind::temporary) || prepared_->is(r, Home::Kind::streamed);
  }

  Task<> load() {
    Transfers& transfers = runtime_.transfers;
    for (u32 r = 0; r < job().bound.size(); ++r) {
      if (!is_copied(r)) continue;
      if (job().bound[r].on_device()) {
        co_await transfers.copy(argument(r).view.region(), held(r));
      } else if (job().bound[r].kind == Binding::Kind::out) {
        co_await transfers.clear(held(r));
      } else {
        co_await transfers.upload(held(r), host(r));
      }
    }
    if (job().checked) co_await transfers.clear(Region(1, prepared_->fault));
  }

  Task<> store() {
    Transfers& transfers = runtime_.transfers;
    for (const std::size_t given : job().idle_outputs)
      co_await transfers.zero(call_.arguments[given].host);
    for (u32 r = 0; r < job().bound.size(); ++r) {
      if (!is_copied(r) ||
          call_.kernel->program().resources()[r].kind != Resource::Kind::read_write)
        continue;
      if (job().bound[r].on_device()) {
        co_await transfers.copy(held(r), argument(r).view.region());
      } else {
        co_await transfers.download(held(r), host(r));
      }
    }
  }

  Task<> refresh_snapshots() {
    for (u32 r = 0; r < job().bound.size(); ++r) {
      for (const u32 w : prepared_->placement.homes[r].snapshot_of) {
        const plan::Operand& reader = job().bound[r];
        const plan::Operand& writer = job().bound[w];
        const u64 first = std::max(reader.address, writer.address);
        const u64 bytes =
            std::min(reader.address + reader.bytes, writer.address + writer.bytes) - first;
        const Region newest = part_of(held(w), first - writer.address, bytes);
        if (!streams()) {
          co_await runtime_.transfers.copy(newest, part_of(held(r), first - reader.address, bytes));
          continue;
        }
        // Streamed results are in host memory already, so the rest joins them there.
        co_await runtime_.transfers.download(held(w), host(w));
        co_await runtime_.transfers.upload(held(r), host(r));
      }
    }
  }

  Task<> fold_grid() {
    const auto [x, y, z] = call_.request.over.given()
                               ? call_.kernel->program().entry_point().workgroup_size
                               : std::array<u32, 3>{1, 1, 1};
    const std::array<u32, 4> fold{x, y, z, narrow<u32>(call_.grid.bytes() / 4)};
    const Slice count{prepared_->count.buffer, 0, call_.grid.bytes()};
    co_await runtime_.transfers.copy(call_.grid.region(), Region(1, count));
    const auto group =
        co_await runtime_.folder.bind(sizeof fold, count.buffer, runtime_.control.get());
    runtime_.folder.dispatch(group, fold, 1);
  }

  Task<> throw_if_faulted() {
    std::array<rewrite::Fault, 1> faults{};
    const Slice report{prepared_->fault.buffer, 0, sizeof faults};
    co_await runtime_.transfers.download(Region(1, report), HostArray::of(faults));
    co_await runtime_.staging.landed(runtime_.staging.expected());
    const rewrite::Fault& fault = faults[0];
    if (fault.happened == 0) co_return;
    const plan::Job::Bound& array = job().bound[fault.resource];
    call_.kernel->program().source().fail(
        {fault.begin, fault.end}, "index {} is out of range for '{}', which has {} elements",
        fault.index, array.name, array.length);
  }

  Runtime& runtime_;
  Call& call_;
  std::string key_;
  bool is_bound_ = false;
  std::shared_ptr<Prepared> prepared_;
};

}  // namespace

Task<> execute(Runtime& runtime, std::span<Call> calls, HostArray ticks) {
  std::vector<Execution> executions;
  executions.reserve(calls.size());
  for (Call& call : calls) {
    const Execution& execution = executions.emplace_back(runtime, call);
    if (calls.size() > 1) execution.rehearse();
  }
  for (Execution& execution : executions) {
    co_await execution.bind();
    if (ticks.bytes != 0 && &execution == executions.data())
      runtime.queue.record(backend::Timestamp{});
    co_await execution.run();
  }
  if (ticks.bytes == 0) co_return;
  runtime.queue.record(backend::Timestamp{runtime.control.get()});
  const Slice readings{runtime.control.get(), 0, ticks.bytes};
  co_await runtime.transfers.download(Region(1, readings), ticks);
}

std::string explain(Runtime& runtime, Call& call) {
  describe(call);
  const std::shared_ptr<Prepared> prepared = plan_job(runtime, call);
  return plan::explain(call.kernel->program(), prepared->job, prepared->placement,
                       runtime.context.capabilities);
}

}  // namespace quire::runtime
