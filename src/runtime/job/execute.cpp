// Carries out a plan's steps, and decides nothing that does not depend on the clock.

#include <algorithm>
#include <cmath>

#include "plan/slices.hpp"
#include "runtime/job/conversions.hpp"
#include "runtime/job/pace.hpp"
#include "runtime/job/prepared.hpp"
#include "runtime/job/printout.hpp"
#include "runtime/transfer/triples.hpp"

namespace quire::runtime {

namespace {

using plan::Place;
namespace step = plan::step;

class Execution {
 public:
  Execution(Runtime& runtime, Pace& pace, Call& call, std::shared_ptr<Prepared> prepared)
      : runtime_(runtime), pace_(pace), call_(call), prepared_(std::move(prepared)) {}

  [[nodiscard]] bool needs_scratch() const {
    return !plan().scratch.empty() || !plan().textures.empty();
  }

  /// Memory may be there, but in smaller pieces, which takes another plan.
  Task<> allocate() {
    u64 page_bytes = runtime_.context.capabilities.page_bytes;
    while (scratch_.size() < plan().scratch.size()) {
      const plan::Scratch& wanted = plan().scratch[scratch_.size()];
      const bool fits = co_await scratch_.emplace_back(wanted).try_reserve(runtime_, wanted.bytes);
      scratch_.back().set_bytes(wanted.used_bytes);
      if (fits) continue;
      page_bytes = std::min(page_bytes, wanted.bytes) / 4;
      if (page_bytes < Storage::least_retry_bytes) {
        if (wanted.is_spilled) refuse_host_memory(wanted.bytes);
        runtime_.pool.refuse(plan::buffer_bytes_for(wanted.bytes));
      }
      scratch_.clear();
      prepared_ = co_await prepare_with_pages(runtime_, call_, page_bytes);
    }
    for (const plan::TextureScratch& wanted : plan().textures)
      textures_.push_back(co_await runtime_.pool.acquire(wanted.shape));
  }

  Task<> run() {
    if (plan().shared_bytes > 0) shared_ = co_await runtime_.staging.lend_shared();
    allocate_on_host();
    bind();
    if (!plan().load.empty()) co_await perform(plan().load);
    std::exception_ptr interruption;
    try {
      co_await passes();
    } catch (...) {
      interruption = std::current_exception();
    }
    printout_.close(runtime_.context, call_.kernel->program());
    if (!plan().write_back.empty()) {
      const Scheduler::Unstoppable whole(runtime_.context.scheduler);
      co_await perform(plan().write_back);
    }
    if (interruption) std::rethrow_exception(interruption);
    runtime_.context.scheduler.check();
    if (!plan().finish.empty()) co_await perform(plan().finish);
  }

 private:
  [[nodiscard]] const plan::Plan& plan() const { return prepared_->plan; }

  void allocate_on_host() {
    if (plan().spare_bytes > 0) spare_ = zeroed_memory(plan().spare_bytes);
    const auto make_copy = [&](const plan::Job::Bound& bound) {
      if (bound.is_packed_whole) call_.arguments[bound.given].host = zeroed_memory(bound.bytes);
    };
    std::ranges::for_each(plan().job.bound, make_copy);
    std::ranges::for_each(plan().job.idle_outputs, make_copy);
    std::ranges::for_each(plan().job.handles, make_copy);
  }

  [[nodiscard]] const detail::Repacking& original(u32 operand) const {
    return *call_.arguments[operand].repacking;
  }

  [[nodiscard]] HostArray host(const Place& place) const {
    return part_of(place.in == Place::In::spare ? spare_ : call_.arguments[place.index].host,
                   place.offset, place.bytes);
  }

  [[nodiscard]] Region region(const Place& place) const {
    if (place.in == Place::In::immediates)
      return Region(runtime_.queue.immediate_slice(place.bytes));
    if (place.in == Place::In::shared) return Region({shared_.get(), place.offset, place.bytes});
    if (place.in == Place::In::folded) return Region({runtime_.control.get(), 0, place.bytes});
    if (place.in == Place::In::triples) {
      const plan::Triples& triples = call_.request.operands[place.index].triples;
      return region(
          {Place::In::array, place.index, triples.packed(place.offset), place.bytes / 4 * 3});
    }
    const Storage& storage = place.in == Place::In::scratch
                                 ? scratch_[place.index]
                                 : *call_.arguments[place.index].view.storage;
    return storage.region(place.offset, place.bytes);
  }

  [[nodiscard]] TextureView view(plan::Surface surface) const {
    if (surface.in == plan::Surface::In::scratch)
      return {textures_[surface.index].get(), textures_[surface.index]->shape.whole()};
    return {call_.arguments[surface.index].texture.get(),
            call_.request.operands[surface.index].handle->part};
  }

  [[nodiscard]] std::vector<backend::BoundHandle> handles_of(const plan::Bindings& bindings) const {
    std::vector<backend::BoundHandle> handles;
    for (const plan::Job::Handle& handle : plan().job.handles) {
      handles.push_back(
          {view(bindings.handles[handles.size()]), handle.handle->sampling.value_or(Sampling{})});
      handles.back().view.part.levels = handle.shape.levels;
    }
    return handles;
  }

  void bind() {
    groups_ = !needs_scratch() && !shared_ ? &prepared_->groups : &own_groups_;
    for (const plan::Bindings& bindings : std::span(plan().bindings).subspan(groups_->size())) {
      std::vector<Region> regions;
      regions.reserve(bindings.places.size());
      for (const Place& place : bindings.places) regions.push_back(region(place));
      groups_->push_back(runtime_.context.backend->bind(
          prepared_->builds[bindings.shader]->value().pipeline, regions, handles_of(bindings)));
    }
  }

  Task<> passes() {
    for (round_ = 0; round_ < plan().rounds(); ++round_) {
      reached_ = 0;
      co_await perform_round(plan().round(round_));
    }
    if (!plan().after_passes.empty()) co_await perform(plan().after_passes);
    co_await pace_.finish_job();
  }

  /// Only a brief kernel's time can be told from its grid.
  Task<> perform_round(const plan::Steps& steps) {
    const bool is_timed = prepared_->habit && !plan().trip &&
                          !call_.kernel->program().facts().brief &&
                          prepared_->habit->asks_for_timing();
    return is_timed ? perform_timed(steps) : perform(steps);
  }

  Task<> perform_timed(const plan::Steps& pass) {
    co_await runtime_.queue.drain();
    const auto began = std::chrono::steady_clock::now();
    co_await perform(pass);
    co_await runtime_.queue.drain();
    prepared_->habit->note_time(std::chrono::steady_clock::now() - began);
  }

  Task<> perform(const plan::Steps& steps) {
    const auto start = [this](const auto& one) { return perform(one); };
    for (const plan::Step& next : steps) co_await std::visit(start, next);
  }

  Task<> perform(const step::Move& move) {
    Transfers& transfers = runtime_.transfers;
    if (move.to.in == Place::In::shared)
      return runtime_.staging.put(*shared_, move.to.offset, host(move.from));
    if (move.from.in == Place::In::shared)
      return runtime_.staging.collect(shared_, move.from.offset, host(move.to));
    if (move.from.in == Place::In::converted)
      return upload_converted(runtime_, region(move.to), original(move.from.index),
                              move.from.offset);
    if (move.to.in == Place::In::converted)
      return download_converted(runtime_, region(move.from), original(move.to.index),
                                move.to.offset);
    for (const Place& end : {move.from, move.to}) {
      if (end.in != Place::In::triples) continue;
      return copy_triples(runtime_, region(move.from), region(move.to),
                          call_.request.operands[end.index].triples.scalar_bytes);
    }
    if (move.from.is_on_host()) return transfers.upload(region(move.to), host(move.from));
    if (move.to.is_on_host()) return transfers.download(region(move.from), host(move.to));
    return transfers.copy(region(move.from), region(move.to));
  }

  Task<> perform(const step::Zero& zero) {
    const Place& place = zero.place;
    if (place.in == Place::In::shared)
      return runtime_.staging.put_zeros(*shared_, place.offset, place.bytes);
    if (place.in == Place::In::converted)
      return zero_converted(runtime_, original(place.index), place.offset, place.bytes);
    return place.is_on_host() ? runtime_.transfers.zero(host(place))
                              : runtime_.transfers.clear(region(place));
  }

  Task<> perform(step::MoveTexels move) {
    TexelTransfers& texels = runtime_.texels;
    if (move.from.in == plan::Surface::In::host)
      co_return co_await texels.upload(view(move.to), call_.arguments[move.from.index].host);
    if (move.to.in == plan::Surface::In::host)
      co_return co_await texels.download(view(move.from), call_.arguments[move.to.index].host);
    for (u32 level = 0; level < move.levels; ++level)
      co_await texels.copy(level_of(view(move.from), level), level_of(view(move.to), level));
  }

  Task<> perform(step::ZeroTexels zero) { return runtime_.texels.clear(view(zero.surface)); }

  Task<> perform(step::Pack whole) {
    return pack(runtime_, original(whole.operand), 0, call_.arguments[whole.operand].host);
  }

  Task<> perform(step::Unpack whole) {
    return unpack(runtime_, original(whole.operand), 0, call_.arguments[whole.operand].host);
  }

  Task<> perform(const step::Fold& fold) {
    const auto [x, y, z] = fold.unit;
    const std::array<u32, 4> job{x, y, z, narrow<u32>(fold.count.bytes / 4)};
    backend::Buffer* const count = region(fold.count).begin()->buffer;
    const auto group =
        co_await runtime_.folder.bind(sizeof job, all_of(*count), all_of(*runtime_.control));
    runtime_.folder.dispatch(group, job, 1);
  }

  Task<> perform(const step::Dispatch& dispatch) {
    const double start = std::exchange(reached_, dispatch.reached);
    if (const std::optional slices = slices_for(dispatch))
      return perform_in(*slices, dispatch, start);
    record(dispatch);
    return pace_.dispatched(progress_at(dispatch.reached));
  }

  [[nodiscard]] double progress_at(double of_round) const {
    return (plan().passes_before(round_) + of_round * plan().passes_in(round_)) / plan().job.passes;
  }

  std::optional<Speed::Slices> slices_for(const step::Dispatch& dispatch) {
    const Pipelines& kernel = *call_.kernel;
    const u64 fill = runtime_.context.capabilities.resident_threads;
    if (dispatch.threads <= fill || !dispatch.blocks ||
        kernel.author() == Pipelines::Author::quire || kernel.forced.whole_dispatches) {
      return {};
    }
    if (magnitudes_.empty()) magnitudes_ = magnitudes_of(plan().job, call_.request.operands);
    return kernel.speed.slices_for(dispatch.threads, fill, kernel.program().facts().brief,
                                   magnitudes_);
  }

  /// `start` is the fraction of the round that comes before it.
  Task<> perform_in(Speed::Slices slices, const step::Dispatch& whole, double start) {
    const passes::Shape& shape = plan().shaders[plan().bindings[whole.bindings].shader];
    const Capabilities& device = runtime_.context.capabilities;
    const u64 blocks = plan::blocks_in(whole, shape);
    const u64 block_threads = whole.threads / blocks;
    Seconds all_taken{};
    for (u64 done = 0, threads = slices.first; done < blocks;) {
      // Evenly, so that the last does not leave most of the device idle.
      const u64 parts = std::max<u64>((blocks - done) / divide_up(threads, block_threads), 1);
      const step::Dispatch slice = plan::slice_of(whole, shape, done, (blocks - done) / parts);
      co_await runtime_.queue.drain();
      const auto began = std::chrono::steady_clock::now();
      record(slice);
      co_await runtime_.queue.drain();
      const Seconds taken = std::chrono::steady_clock::now() - began;
      all_taken += taken;
      threads = Speed::after(slice.threads, taken, device, slices);
      done += plan::blocks_in(slice, shape);
      const double part = static_cast<double>(done) / static_cast<double>(blocks);
      co_await pace_.dispatched(progress_at(std::lerp(start, whole.reached, part)));
    }
    call_.kernel->speed.note(whole.threads, all_taken, device, magnitudes_);
    if (prepared_->habit) prepared_->habit->note_time(all_taken);
  }

  void record(const step::Dispatch& dispatch) {
    std::array<Queue::Immediate, backend::Dispatch::max_immediates> immediates{
        std::as_bytes(std::span(dispatch.parameters))};
    std::size_t count = 1;
    for (const Place& uniform : plan().immediates)
      immediates[count++] = bytes_of(call_.arguments[uniform.index].host);
    backend::Dispatch command{.group = (*groups_)[dispatch.bindings]};
    if (dispatch.blocks) {
      command.blocks = *dispatch.blocks;
    } else {
      command.indirect = {runtime_.control.get(), 16, 12};
    }
    runtime_.queue.dispatch(std::move(command), std::span(immediates).first(count),
                            dispatch.threads);
    if (shared_) runtime_.staging.hold_until_done(shared_);
  }

  Task<> perform(const step::Check& check) {
    const auto faults = std::make_shared<std::array<passes::Fault, 1>>();
    const HostArray report = HostArray::of(*faults, faults);
    co_await runtime_.transfers.download(region(check.fault), report);
    co_await runtime_.staging.all_landed();
    const passes::Fault& fault = faults->front();
    if (fault.happened != 0) {
      const Error error = call_.kernel->program().source().error({fault.begin, fault.end},
                                                                 plan::describe(fault, plan().job));
      throw noted_ ? Error(fmt::format("{}\n{}", noted_->what(), error.what()), noted_->position())
                   : as_kind(Error::Kind::job, error);
    }
    if (noted_) throw Error(*noted_);
  }

  Task<> perform(const step::ReadLines& read) {
    return printout_.read_lines(runtime_, call_.kernel->program(), plan().job, region(read.header),
                                region(read.lines));
  }

  Task<> perform(const step::CheckNotes& check) {
    noted_ = co_await read_report(runtime_, *call_.kernel, plan().job, region(check.header));
    if (noted_ && !plan().job.checked) throw Error(*noted_);
  }

  using Groups = std::vector<std::shared_ptr<backend::BindGroup>>;

  Runtime& runtime_;
  Pace& pace_;
  Call& call_;
  std::shared_ptr<Prepared> prepared_;
  std::vector<Storage> scratch_;
  std::vector<std::shared_ptr<backend::Texture>> textures_;
  Staging::Loan shared_;
  HostArray spare_;
  Printout printout_;
  std::optional<Error> noted_;
  Groups own_groups_;
  Groups* groups_ = nullptr;
  u32 round_ = 0;
  /// The fraction of the round that has been dispatched.
  double reached_ = 0;
  /// Empty until they are needed.
  Magnitudes magnitudes_;
};

using AllPrepared = std::vector<std::shared_ptr<Prepared>>;

bool are_built(const AllPrepared& all) { return std::ranges::all_of(all, &Prepared::is_built); }

}  // namespace

Task<> execute(Runtime& runtime, std::span<Call> calls, HostArray ticks, detail::Caller caller) {
  Scheduler& scheduler = runtime.context.scheduler;
  AllPrepared prepared;
  prepared.reserve(calls.size());
  for (bool may_step_aside = caller == detail::Caller::waits;; may_step_aside = false) {
    for (Call& call : calls)
      prepared.push_back(co_await prepare(runtime, call, prepared, ticks.bytes != 0));
    if (!may_step_aside || are_built(prepared)) break;
    const bool was_overtaken = co_await scheduler.step_aside([&] { return are_built(prepared); });
    if (!was_overtaken) break;
    // Its arrays may have changed.
    prepared.clear();
    for (Call& call : calls) call.request.summaries = nullptr;
  }
  if (!are_built(prepared)) co_await scheduler.until([&] { return are_built(prepared); });
  u64 dispatches = 0;
  for (const std::shared_ptr<Prepared>& one : prepared) {
    one->check_builds();
    dispatches += one->dispatches;
  }
  Pace pace(runtime, calls, dispatches);
  constexpr u64 span_bytes = 2 * sizeof(u64);
  const bool is_timed = ticks.bytes != 0;
  const bool times_each = ticks.bytes > span_bytes;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    Execution execution(runtime, pace, calls[i], std::move(prepared[i]));
    if (execution.needs_scratch()) co_await execution.allocate();
    if (is_timed && (times_each || i == 0)) runtime.queue.record(backend::Timestamp{});
    co_await execution.run();
    if (!is_timed || (!times_each && i + 1 < calls.size())) continue;
    runtime.queue.record(backend::Timestamp{runtime.control.get()});
    const Region readings({runtime.control.get(), 0, span_bytes});
    const HostArray span = part_of(ticks, times_each ? i * span_bytes : 0, span_bytes);
    co_await runtime.transfers.download(readings, span);
  }
}

}  // namespace quire::runtime
