#include "runtime/job/pace.hpp"

#include <algorithm>

namespace quire::runtime {

namespace {

using namespace std::chrono_literals;

/// How far ahead of the device to be, in time and so in dispatches. Two keep it busy.
constexpr Seconds lead_time = 50ms;
constexpr u64 least_lead = 2;
constexpr u64 most_lead = 1024;
/// Before any is timed. A kernel's last job is a guide, but a new uniform can make it far slower.
constexpr u64 first_lead = 4;
constexpr u64 most_inherited_lead = 64;

}  // namespace

/// Callbacks may come after the job has ended.
struct Pace::Finished {
  struct Reading {
    std::chrono::steady_clock::time_point time = std::chrono::steady_clock::now();
    u64 count = 0;
  };

  /// Callbacks come in bursts, so speed is measured over a stretch that is never short.
  void note(u64 count) {
    latest = {.count = count};
    if (latest.time - recent.time > 4 * lead_time) older = std::exchange(recent, latest);
    const Seconds taken = std::max<Seconds>(latest.time - older.time, 1us);
    const double ahead = lead_time / taken * static_cast<double>(count - older.count);
    lead = std::clamp(static_cast<u64>(ahead), least_lead, most_lead);
  }

  u64 lead = first_lead;
  std::shared_ptr<detail::Outcome> call;
  /// The call's own is that of whichever job of a sequence last had news.
  double fraction = 0;
  Reading older{};
  Reading recent{};
  Reading latest{};
};

Pace::Pace(Runtime& runtime, const Call& call, u64 dispatches) : runtime_(runtime), call_(call) {
  const u64 lead = call.progress ? first_lead : call.kernel->lead.value_or(first_lead);
  if (dispatches > lead || call.progress)
    finished_ = std::make_shared<Finished>(Finished{lead, runtime.context.scheduler.caller()});
}

Task<> Pace::dispatched(double fraction) {
  if (finished_) {
    fraction_ = fraction;
    if (++recorded_ - submitted_ >= finished_->lead / 4) submit();
    if (recorded_ - finished_->latest.count >= finished_->lead || call_.progress)
      co_await catch_up(finished_->lead - 1);
  }
  co_await runtime_.queue.pace();
}

Task<> Pace::finish() {
  if (!finished_) co_return;
  if (call_.progress) {
    co_await catch_up(0);
    if (told_ < 1) call_.progress(1);
  }
  call_.kernel->lead = std::min(finished_->lead, most_inherited_lead);
}

void Pace::submit() {
  if (std::exchange(submitted_, recorded_) == recorded_) return;
  runtime_.queue.submit([finished = finished_, count = recorded_, fraction = fraction_] {
    finished->note(count);
    finished->call->fraction = finished->fraction = fraction;
  });
}

Task<> Pace::catch_up(u64 behind) {
  for (;;) {
    if (const double done = finished_->fraction; call_.progress && done > told_)
      call_.progress(told_ = done);
    const u64 seen = finished_->latest.count;
    if (recorded_ - seen <= behind) co_return;
    submit();
    co_await runtime_.context.scheduler.until([&] { return finished_->latest.count > seen; });
  }
}

}  // namespace quire::runtime
