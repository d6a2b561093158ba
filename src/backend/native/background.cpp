#include "backend/native/background.hpp"

#include <algorithm>
#include <atomic>

#include "os/process.hpp"
#include "support/process.hpp"

namespace quire::backend::native {

namespace {

/// Shader compilers recurse on the source.
constexpr std::size_t stack_bytes = 256 * mebibyte;
constexpr std::size_t most_at_once = 4;

}  // namespace

struct Background::Job {
  void run() {
    if (const ExitDelay delay; !delay.too_late()) work();
    has_ended = true;
  }

  void begin() {
    has_begun = true;
    thread = os::Thread(stack_bytes, [this] { run(); });
    if (!thread.joinable()) run();
  }

  void join() {
    if (thread.joinable()) thread.join();
  }

  std::function<void()> work;
  Callback<> done;
  bool has_begun = false;
  os::Thread thread{};
  std::atomic<bool> has_ended = false;
};

Background::~Background() {
  for (const std::shared_ptr<Job>& job : jobs_) job->join();
}

void Background::start(std::function<void()> work, Callback<> done) {
  Job& job = *jobs_.emplace_back(std::make_shared<Job>());
  job.work = std::move(work);
  job.done = std::move(done);
  if (jobs_.size() <= most_at_once) job.begin();
}

void Background::poll() {
  // A callback may start work or poll again, so the search starts afresh after each.
  for (std::size_t rounds = jobs_.size(); rounds > 0; --rounds) {
    const auto ended =
        std::ranges::find_if(jobs_, [](const auto& job) { return job->has_ended.load(); });
    if (ended == jobs_.end()) return;
    const std::shared_ptr<Job> job = std::move(*ended);
    jobs_.erase(ended);
    job->join();
    const auto next = std::ranges::find(jobs_, false, &Job::has_begun);
    if (next != jobs_.end()) (*next)->begin();
    job->done();
  }
}

void Background::finish() {
  for (const std::shared_ptr<Job>& job : jobs_) job->join();
  poll();
}

void Background::abandon() {
  for (std::shared_ptr<Job>& job : std::exchange(jobs_, {})) {
    job->thread = {};
    leak(std::move(job));
  }
}

}  // namespace quire::backend::native
