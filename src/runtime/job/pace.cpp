#include "runtime/job/pace.hpp"

#include <algorithm>
#include <set>

namespace quire::runtime {

namespace {

using namespace std::chrono_literals;

/// How far ahead of the device to be, in time and so in dispatches. Two keep it busy.
constexpr Seconds least_lead_time = 50ms;
constexpr u64 least_lead = 2;
constexpr u64 most_lead = 1024;
/// Before any is timed. A kernel's last job is a guide, but a new uniform can make it far slower.
constexpr u64 first_lead = 4;
/// With fewer, a GPU idles between quick dispatches while news of them is on its way.
constexpr u64 most_inherited_lead = 128;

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
    for (const std::weak_ptr<Pipelines>& heir : kernels) {
      if (const auto kernel = heir.lock()) kernel->lead = std::min(lead, most_inherited_lead);
    }
  }

  Seconds lead_time{};
  u64 lead = most_inherited_lead;
  std::shared_ptr<detail::Outcome> call;
  std::set<std::weak_ptr<Pipelines>, std::owner_less<>> kernels;
  Reading older;
  Reading recent;
  Reading latest;
};

Pace::Pace(Runtime& runtime, std::span<const Call> jobs, u64 dispatches)
    : runtime_(runtime), jobs_(jobs), dispatches_(dispatches) {
  const bool watched = std::ranges::any_of(jobs, [](const Call& job) { return !!job.progress; });
  // A primitive on the device runs to its end, so nothing is gained by holding it back.
  if (jobs[0].kernel->author() == Pipelines::Author::quire) return;
  if (dispatches <= first_lead && !watched) return;
  finished_ = std::make_shared<Finished>();
  // What is ahead must also last until the news comes.
  finished_->lead_time = least_lead_time + 2 * runtime.context.capabilities.news_delay;
  finished_->call = runtime.context.scheduler.caller();
  for (const Call& job : jobs) {
    const u64 lead = watched ? first_lead : job.kernel->lead.value_or(first_lead);
    finished_->lead = std::min(finished_->lead, lead);
    finished_->kernels.insert(job.kernel);
  }
}

Task<> Pace::dispatched(double fraction) {
  return finished_ ? count_dispatch(fraction) : runtime_.queue.pace();
}

Task<> Pace::finish_job() { return finished_ ? count_job() : Task<>{}; }

Task<> Pace::count_dispatch(double fraction) {
  fraction_ = fraction;
  ++recorded_;
  const u64 lead = finished_->lead;
  const bool watched = !!jobs_[0].progress;
  if (watched || dispatches_ > lead) {
    if (recorded_ - last_milestone_ >= lead / 2) runtime_.queue.submit(milestone());
    if (watched || recorded_ - finished_->latest.count >= lead) co_await catch_up(lead - 1);
  }
  co_await runtime_.queue.pace();
}

Task<> Pace::count_job() {
  if (const auto& progress = jobs_[0].progress) {
    co_await catch_up(0);
    if (told_ < 1) progress(1);
  }
  jobs_ = jobs_.subspan(1);
  before_job_ = recorded_;
  told_ = 0;
  if (jobs_.empty() && last_milestone_ < recorded_) runtime_.queue.when_done(milestone());
}

std::function<void()> Pace::milestone() {
  last_milestone_ = recorded_;
  return [finished = finished_, count = recorded_, fraction = fraction_] {
    finished->note(count);
    finished->call->fraction = fraction;
  };
}

Task<> Pace::catch_up(u64 behind) {
  const auto& progress = jobs_[0].progress;
  for (;;) {
    const u64 seen = finished_->latest.count;
    if (const double done = finished_->call->fraction;
        progress && seen > before_job_ && done > told_) {
      progress(told_ = done);
    }
    if (recorded_ - seen <= behind) co_return;
    if (last_milestone_ < recorded_) runtime_.queue.submit(milestone());
    co_await runtime_.context.scheduler.until([&] { return finished_->latest.count > seen; });
  }
}

}  // namespace quire::runtime
