#include "backend/native/background.hpp"

#include <algorithm>
#include <atomic>

#include <pthread.h>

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
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    const auto start = [](void* job) -> void* { return static_cast<Job*>(job)->run(), nullptr; };
    if (pthread_t made{}; pthread_create(&made, &attributes, start, this) == 0) thread = made;
    pthread_attr_destroy(&attributes);
    if (!thread) run();
  }

  void join() {
    if (thread) pthread_join(*thread, nullptr);
    thread.reset();
  }

  std::function<void()> work;
  Callback<> done;
  bool has_begun = false;
  std::optional<pthread_t> thread{};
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
    if (job->thread) pthread_detach(*job->thread);
    leak(std::move(job));
  }
}

}  // namespace quire::backend::native
