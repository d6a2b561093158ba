// Each thread keeps an array and a model of it, and compares the two after every operation.

#include <algorithm>
#include <cstring>
#include <fstream>
#include <future>
#include <numeric>
#include <random>

#include <unistd.h>

#include "soak.hpp"

namespace quire::soak {

namespace {

using Words = std::vector<u32>;

constexpr u32 thread_count = 8;
constexpr u32 longest = 6000;

constexpr std::string_view mixing_source = R"(
@group(0) @binding(0) var<storage, read> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: array<u32>;
@group(0) @binding(2) var<uniform> k: u32;
@compute @workgroup_size(64) fn add(@builtin(global_invocation_id) id: vec3u) {
  b[id.x] = a[id.x] + k;
}
@compute @workgroup_size(64) fn reverse(@builtin(global_invocation_id) id: vec3u) {
  b[id.x] = a[arrayLength(&a) - 1 - id.x];
}
@compute @workgroup_size(1) fn overrun() { b[k] = 1; }
)";

struct Kernels {
  Kernel add;
  Kernel reverse;
  Kernel overrun;
};

class Worker {
 public:
  Worker(const Device& device, Kernels kernels, u32 seed)
      : device_(device),
        kernels_(std::move(kernels)),
        random_(seed),
        array_(device),
        mirror_(device, longest) {
    replace();
  }

  void step() {
    constexpr std::array operations{
        &Worker::replace, &Worker::resize, &Worker::write,     &Worker::fill,    &Worker::scatter,
        &Worker::shift,   &Worker::add,    &Worker::ping_pong, &Worker::on_host, &Worker::reverse,
        &Worker::flush,   &Worker::reduce, &Worker::mistake};
    const u32 choice = below(operations.size());
    (this->*operations[choice])();
    expect(array_.read() == model_, fmt::format("the array after operation {}", choice));
  }

  [[nodiscard]] u64 errors() const { return errors_; }

 private:
  u32 below(u64 end) { return static_cast<u32>(random_() % end); }
  u32 any_word() { return below(u32_max); }
  Words words(u32 count) {
    Words values(count);
    std::ranges::generate(values, [&] { return any_word(); });
    return values;
  }
  std::pair<u32, u32> any_range() {
    const u32 first = below(model_.size());
    return {first, below(model_.size() - first + 1)};
  }
  static Words plus(Words values, u32 k) {
    for (u32& value : values) value += k;
    return values;
  }

  void replace() { array_ = device_.upload(model_ = words(1 + below(longest))); }

  void resize() {
    model_.resize(1 + below(longest / 2));
    array_.resize(model_.size());
    if (below(2) == 0) array_.shrink_to_fit();
    const Words more = words(below(longest / 2));
    model_.insert(model_.end(), more.begin(), more.end());
    array_.append(more);
  }

  void write() {
    const auto [first, count] = any_range();
    const Words values = words(count);
    std::ranges::copy(values, model_.begin() + first);
    array_.write(first, values);
  }

  void fill() {
    const auto [first, count] = any_range();
    std::fill_n(model_.begin() + first, count, first);
    array_.slice(first, count).fill(first);
  }

  void scatter() {
    const Words values = words(below(50));
    Words indices;
    for (const u32 value : values) model_[indices.emplace_back(below(model_.size()))] = value;
    array_.scatter(indices, values);
  }

  void shift() {
    const auto [first, count] = any_range();
    std::memmove(model_.data(), &model_[first], count * sizeof(u32));
    array_.slice(0, count).copy_from(array_.slice(first, count));
  }

  void add() {
    const u32 k = any_word();
    model_ = plus(model_, k);
    // Nobody waits for it. The read that follows must still come after.
    std::ignore = kernels_.add.run_async({array_, array_, uniform(k)});
  }

  void ping_pong() {
    const u32 passes = 1 + below(4);
    model_ = plus(model_, passes);
    const Array<u32> from = std::exchange(array_, device_.array<u32>(model_.size()));
    kernels_.add.run({from, array_, uniform(1U)}, {.passes = passes, .ping_pong = {"a", "b"}});
  }

  void on_host() {
    const u32 k = any_word();
    Words result(model_.size());
    kernels_.add.run({in(model_), out(result), uniform(k)});
    expect(result == plus(model_, k), "a job on host memory");
  }

  void reverse() {
    std::ranges::reverse(model_);
    kernels_.reverse.run({array_, array_});
  }

  void flush() {
    for (const u32 value : words(below(20)))
      mirror_.set(value % longest, mirrored_[value % longest] = value);
    mirror_.flush();
    expect(mirror_.array().read() == mirrored_, "a mirror");
  }

  void reduce() {
    expect(sum(array_) == std::reduce(model_.begin(), model_.end()), "a sum");
    if (below(8) != 0) return;
    std::ranges::sort(model_);
    sort(array_);
  }

  /// The number in the message shows that the error is this call's.
  void mistake() {
    const u32 own = longest + below(1'000'000'000);
    const std::array<std::function<void()>, 4> mistakes{
        [&] { kernels_.overrun.run({array_, uniform(own)}, {.over = 1, .checked = true}); },
        [&] { array_.scatter(Words{0, own}, Words{1, 1}); },
        [&] { kernels_.add.run({{fmt::format("x{}", own), array_}}); },
        // Only the device's compiler finds this one.
        [&] {
          std::ignore = device_.compile(fmt::format("enable x{};{}", own, mixing_source), {"add"});
        }};
    expect_refusal(std::to_string(own), mistakes[below(mistakes.size())]);
    ++errors_;
  }

  Device device_;
  Kernels kernels_;
  std::mt19937 random_;
  Array<u32> array_;
  Words model_;
  Mirror<u32> mirror_;
  Words mirrored_ = Words(longest);
  u64 errors_ = 0;
};

u64 resident_bytes() {
  u64 mapped = 0;
  u64 resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * static_cast<u64>(sysconf(_SC_PAGESIZE));
}

}  // namespace

void mixed_operations(u64 count) {
  constexpr u64 rounds = 10;
  const Device device({.page_bytes = 8 * kibibyte});
  fmt::print("{} threads on {}\n", thread_count, device.adapter().name);
  const Kernels kernels{device.compile(mixing_source, {"add"}),
                        device.compile(mixing_source, {"reverse"}),
                        device.compile(mixing_source, {"overrun"})};
  std::vector<Worker> workers;
  workers.reserve(thread_count);
  for (u32 seed = 0; seed < thread_count; ++seed) workers.emplace_back(device, kernels, seed);

  const u64 steps = divide_up(count, rounds * thread_count);
  std::vector<u64> host;
  std::vector<u64> pages;
  for (u64 round = 1; round <= rounds; ++round) {
    std::vector<std::future<void>> running;
    running.reserve(thread_count);
    for (Worker& worker : workers) {
      running.push_back(std::async(std::launch::async, [&worker, steps] {
        for (u64 step = 0; step < steps; ++step) worker.step();
      }));
    }
    for (std::future<void>& thread : running) thread.get();
    u64 errors = 0;
    for (const Worker& worker : workers) errors += worker.errors();
    const Stats stats = device.stats();
    fmt::print("{} operations, {} of them errors: host {}, pages {}, staging {}, {} pipelines\n",
               round * steps * thread_count, errors,
               readable_bytes(host.emplace_back(resident_bytes())),
               readable_bytes(pages.emplace_back(stats.bytes_allocated)),
               readable_bytes(stats.staging_bytes), stats.pipelines_compiled);
  }
  // Caches fill in the first half. Later, the staging rings may still take their last buffers.
  expect(host.back() <= host[rounds / 2 - 1] + 48 * mebibyte, "host memory grows");
  expect(pages.back() <= pages[rounds / 2 - 1] + 2 * mebibyte, "device memory grows");
}

}  // namespace quire::soak
