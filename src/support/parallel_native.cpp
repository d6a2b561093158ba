#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>

#include <taskflow/taskflow.hpp>

#include "support/parallel.hpp"
#include "support/process.hpp"

namespace quire {

namespace {

/// More threads than this no longer speed up a copy.
constexpr unsigned most_threads = 14;

struct Loop {
  std::size_t count = 0;
  const std::function<void(std::size_t)>* body = nullptr;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;

  void work() {
    for (std::size_t index = next++; index < count; index = next++) {
      (*body)(index);
      ++done;
    }
  }
};

/// Never destroyed, so that a device in a static variable can use them to the end.
tf::Executor& helpers() {
  struct Helpers {
    u32 generation = fork_generation();
    tf::Executor pool{std::clamp(std::thread::hardware_concurrency(), 2U, most_threads) - 1};
  };
  static std::atomic<Helpers*> current = nullptr;
  Helpers* seen = current;
  if (seen == nullptr || seen->generation != fork_generation()) {
    auto fresh = std::make_unique<Helpers>();
    if (current.compare_exchange_strong(seen, fresh.get())) seen = fresh.release();
  }
  return seen->pool;
}

}  // namespace

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count <= 1) {
    if (count == 1) body(0);
    return;
  }
  tf::Executor& pool = helpers();

  // The caller works too, and does not wait for helpers that wake too late to find work.
  const auto loop = std::make_shared<Loop>();
  loop->count = count;
  loop->body = &body;
  for (std::size_t i = 0; i < std::min(pool.num_workers(), count - 1); ++i) {
    pool.silent_async([loop] { loop->work(); });
  }
  loop->work();
  while (loop->done < count) std::this_thread::yield();
}

}  // namespace quire
