#include "runtime/engine/queue.hpp"

namespace quire::runtime {

namespace {

constexpr u64 arena_bytes = 1 * mebibyte;
/// A submit costs as much as several dispatches, but the device idles until it comes.
constexpr std::size_t batch_commands = 128;
constexpr u64 batch_threads = u64{1} << 24;
constexpr auto batch_patience = std::chrono::microseconds(500);
constexpr u32 most_in_flight = 8;
/// A browser's submit costs more than a few small transfers do, so those wait for a job to join.
#ifdef __EMSCRIPTEN__
constexpr u64 least_eager_threads = 4096;
#else
constexpr u64 least_eager_threads = 0;
#endif

using BufferPointer = std::shared_ptr<backend::Buffer>;

}  // namespace

Task<BufferPointer> Context::try_allocate(u64 bytes, backend::Usage usage) {
  co_return co_await scheduler.result_of<BufferPointer>(
      [&](auto done) { backend->allocate(bytes, usage, std::move(done)); });
}

Task<BufferPointer> Context::allocate(u64 bytes, backend::Usage usage) {
  BufferPointer buffer = co_await try_allocate(bytes, usage);
  if (!buffer)
    fail(Error::Kind::memory, "out of memory: a working buffer of {} could not be allocated",
         readable_bytes(bytes));
  co_return buffer;
}

Task<std::shared_ptr<backend::Pipeline>> Context::compile(const Shader& shader) {
  const backend::Compiled compiled = co_await scheduler.result_of<backend::Compiled>(
      [&](auto done) { backend->compile(shader, std::move(done)); });
  co_return pipeline_of(compiled);
}

const std::shared_ptr<backend::Pipeline>& pipeline_of(const backend::Compiled& compiled) {
  if (compiled.is_out_of_memory)
    fail(Error::Kind::memory, "out of memory in building a pipeline: {}", compiled.report);
  if (!compiled.pipeline) {
    fail(Error::Kind::internal, "the device refused a shader that quire made:\n{:.2000}",
         compiled.report);
  }
  return compiled.pipeline;
}

Task<> Queue::open() {
  arena_ = co_await context_.allocate(arena_bytes, backend::Usage::immediates);
}

void Queue::dispatch(backend::Dispatch command, std::span<const Immediate> immediates,
                     u64 threads) {
  // A binding is as long as its type, which may be longer than the value given.
  if (immediates_.size() + immediates.size() * 64 * kibibyte > arena_bytes) submit();
  for (const Immediate value : immediates) {
    command.immediate_offsets[command.immediate_count++] = static_cast<u32>(immediates_.size());
    immediates_.insert(immediates_.end(), value.begin(), value.end());
    immediates_.resize(static_cast<std::size_t>(round_up(immediates_.size(), binding_alignment)));
  }
  commands_.emplace_back(std::move(command));
  threads_ += threads;
  ++context_.stats.dispatches;
}

void Queue::around_submit(std::function<void()> before, std::function<void()> after) {
  around_.emplace_back(std::move(before), std::move(after));
}

void Queue::submit(std::function<void()> finished) {
  if (commands_.empty() && !finished) return;
  if (finished) when_done_.push_back(std::move(finished));
  for (const auto& [before, after] : around_) before();
  if (!immediates_.empty() && immediates_ != written_) {
    context_.backend->write(*arena_, immediates_);
    std::swap(immediates_, written_);
  }
  if (in_flight_++ == 0) last_sign_of_life_ = Clock::now();
  context_.backend->submit(
      commands_, context_.scheduler.callback<>([this, all = std::exchange(when_done_, {})] {
        --in_flight_;
        last_sign_of_life_ = Clock::now();
        for (const auto& callback : all) callback();
      }));
  for (const auto& [before, after] : around_) after();
  around_.clear();
  commands_.clear();
  immediates_.clear();
  threads_ = 0;
  last_submit_ = Clock::now();
}

void Queue::when_done(std::function<void()> finished) {
  if (commands_.empty()) return submit(std::move(finished));
  when_done_.push_back(std::move(finished));
}

Task<> Queue::pace() {
  // A time-out must not take a long batch for a stuck device, so it has each dispatch sent alone.
  const bool watched = context_.timeout.count() > 0;
  if (watched || commands_.size() >= batch_commands || threads_ >= batch_threads) submit();
  if (in_flight_ < most_in_flight) return {};
  return context_.scheduler.until([this] { return in_flight_ < most_in_flight; });
}

Task<> Queue::settle() {
  if ((threads_ >= least_eager_threads && is_quiet()) || context_.backend->are_urgent(commands_))
    submit();
  return pace();
}

bool Queue::is_quiet() const { return Clock::now() - last_submit_ > batch_patience; }

Seconds Queue::stalled_for() const {
  return in_flight() ? Seconds(Clock::now() - last_sign_of_life_) : Seconds{};
}

Task<> Queue::drain() {
  submit();
  co_await context_.scheduler.until([&] { return in_flight_ == 0; });
}

}  // namespace quire::runtime
