// Gathers commands into batches, and bounds the work in flight.
#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "runtime/engine/scheduler.hpp"

namespace quire::runtime {

using backend::Region;
using backend::Slice;

/// What every part of the runtime works with.
struct Context {
  std::shared_ptr<backend::Backend> backend;
  /// The adapter's, lowered by the options.
  Capabilities capabilities;
  /// 0 for none.
  Seconds timeout{};
  std::function<void(const std::string&)> on_warning{};
  std::function<void(const std::string&)> on_print{};
  Scheduler scheduler{};
  Stats stats{};

  /// Gives null if memory is short.
  Task<std::shared_ptr<backend::Buffer>> try_allocate(u64 bytes, backend::Usage usage);
  /// For the runtime's own buffers.
  Task<std::shared_ptr<backend::Buffer>> allocate(u64 bytes, backend::Usage usage);
  Task<std::shared_ptr<backend::Pipeline>> compile(const Shader& shader);
};

/// Every shader is of quire's making, so one that was refused is an internal error.
const std::shared_ptr<backend::Pipeline>& pipeline_of(const backend::Compiled& compiled);

class Queue {
 public:
  using Immediate = std::span<const std::byte>;

  explicit Queue(Context& context) : context_(context) {}
  Task<> open();

  void record(backend::Command command) { commands_.push_back(std::move(command)); }
  /// `threads` is how much work it is.
  void dispatch(backend::Dispatch command, std::span<const Immediate> immediates, u64 threads);
  /// What to bind to an immediate slot.
  [[nodiscard]] Slice immediate_slice(u64 bytes) const { return {arena_.get(), 0, bytes}; }

  /// Called just before and just after the batch in hand is submitted.
  void around_submit(std::function<void()> before, std::function<void()> after);

  void submit(std::function<void()> finished = {});
  /// Calls back once all that is recorded is done, without hurrying the batch in hand.
  void when_done(std::function<void()> finished);
  /// Submits a batch that is large enough, and waits while too many are in flight.
  Task<> pace();
  /// At the end of a call: a batch waits for company only while calls come in quick succession.
  /// The engine submits one that is left waiting.
  Task<> settle();
  /// Until everything recorded is done.
  Task<> drain();

  [[nodiscard]] bool has_batch() const { return !commands_.empty(); }
  [[nodiscard]] bool in_flight() const { return in_flight_ > 0; }
  /// Whether calls have stopped coming in quick succession.
  [[nodiscard]] bool is_quiet() const;
  /// Since the device last finished a batch, or was given one while it had none.
  [[nodiscard]] Seconds stalled_for() const;

 private:
  using Clock = std::chrono::steady_clock;

  Context& context_;
  std::vector<backend::Command> commands_;
  u64 threads_ = 0;
  /// The immediates of the batch. They are written to `arena_` in queue order, so one buffer and
  /// the bind groups that mention it serve every batch.
  std::vector<std::byte> immediates_;
  std::shared_ptr<backend::Buffer> arena_;
  /// What the arena holds. A repeated job finds its immediates there already.
  std::vector<std::byte> written_;
  std::vector<std::pair<std::function<void()>, std::function<void()>>> around_;
  std::vector<std::function<void()>> when_done_;
  u32 in_flight_ = 0;
  Clock::time_point last_submit_;
  Clock::time_point last_sign_of_life_;
};

}  // namespace quire::runtime
