// When work starts, and the ways in which it ends early. No kernel here is endless: a device that
// seems stuck is one whose news the backend holds back.

#include <thread>

#include "faulty_backend.hpp"
#include "runtime/job/speed.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using namespace std::chrono_literals;
using detail::Completion;

struct Stopping : testing::Test {
  explicit Stopping(const DeviceOptions& options = {.page_bytes = 1024})
      : device(open_on(backend, options)) {}

  std::shared_ptr<FaultyBackend> backend = std::make_shared<FaultyBackend>();
  Device device;
  Kernel increment = device.compile(a_to_b("b[i] += 1u;"));
  Array<u32> counter = device.array<u32>(1);
};

TEST_F(Stopping, TheLastOfManyRunsStartsWithoutAnotherCall) {
  for (int round = 0; round < 20; ++round) {
    device.wait();
    for (int i = 0; i < 3; ++i) increment.run({counter});
    for (bool waiting = true; waiting; std::this_thread::sleep_for(1ms)) {
      detail::Access::engine(device)->with_runtime(
          [&](runtime::Runtime& runtime) { waiting = runtime.queue.has_batch(); });
    }
  }
  EXPECT_EQ(counter.read(), Words{60});
}

TEST_F(Stopping, SubmitHandsOverAllThatWasCalledFor) {
  for (int i = 0; i < 3; ++i) increment.run({counter});
  device.submit();
  detail::Access::engine(device)->with_runtime(
      [](runtime::Runtime& runtime) { EXPECT_FALSE(runtime.queue.has_batch()); });
}

TEST_F(Stopping, ProgressTellsOnlyOfWorkThatIsDone) {
  increment.run({counter});
  device.wait();
  backend->stalled = true;
  std::vector<double> told;
  const Future<> job = increment.run_async(
      {counter}, {.passes = 3, .progress = [&](double fraction) { told.push_back(fraction); }});
  EXPECT_FALSE(job.wait_for(50ms));
  EXPECT_THAT(told, testing::IsEmpty());
  backend->stalled = false;
  job.get();
  EXPECT_TRUE(std::ranges::is_sorted(told));
  EXPECT_EQ(told.back(), 1);
}

TEST_F(Stopping, EachStepOfASequenceHasItsOwnProgress) {
  std::array<std::vector<double>, 2> told;
  Sequence steps;
  for (std::vector<double>& own : told) {
    steps.add(increment, {counter},
              {.passes = 5000, .progress = [&own](double fraction) { own.push_back(fraction); }});
  }
  steps.run();
  for (const std::vector<double>& own : told) {
    EXPECT_LT(own.front(), 1);
    EXPECT_EQ(own.back(), 1);
  }
}

TEST_F(Stopping, ProgressStopsAJobWhichKeepsItsWritesToACopiedArray) {
  const Kernel kernel = device.compile(R"(struct Queue { count: u32, items: array<u32> }
    @group(0) @binding(0) var<storage, read_write> q: Queue;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      if id.x == 0u { q.count++; q.items[999]++; }
    })");
  const Array<u32> queue = device.array<u32>(1001);
  const RunOptions options{
      .over = 1, .passes = 100'000, .progress = [](double) { throw Error("no"); }};
  EXPECT_REFUSED(kernel.run({queue.view<std::byte>()}, options), "no");
  const Words after = queue.read();
  EXPECT_THAT(after.front(), AllOf(testing::Gt(0U), testing::Lt(100U)));
  EXPECT_EQ(after.back(), after.front());
}

TEST_F(Stopping, ASequenceOfShortJobsIsNotAllSubmittedAtOnce) {
  increment.run({counter});
  Sequence steps;
  for (int i = 0; i < 500; ++i) steps.add(increment, {counter});
  device.wait();
  backend->stalled = true;
  const Future<> all = steps.run_async();
  Completion::of(all).stop();
  backend->stalled = false;
  EXPECT_REFUSED(all.get(), "interrupted");
  EXPECT_LT(counter.read()[0], 10U);
}

TEST_F(Stopping, AKernelThatHasTurnedSlowIsHeldBackAgain) {
  increment.run({counter}, {.passes = 5000});
  device.wait();
  backend->stalled = true;
  const Future<> slow = increment.run_async({counter}, {.passes = 20});
  std::this_thread::sleep_for(500ms);
  backend->stalled = false;
  device.wait();
  backend->stalled = true;
  EXPECT_FALSE(increment.run_async({counter}, {.passes = 20}).ready());
  backend->stalled = false;
}

TEST_F(Stopping, AStoppedPingPongKeepsItsLatestPass) {
  const Kernel next = device.compile(a_to_b("b[i] = a[i] + 1u;"));
  const Array<u32> other = device.array<u32>(1);
  const auto stop = [](double) { throw Error("no"); };
  EXPECT_REFUSED(
      next.run({counter, other}, {.passes = 1000, .ping_pong = {"a", "b"}, .progress = stop}),
      "no");
  EXPECT_EQ(counter.read()[0] % 2, 0U);
  EXPECT_EQ(other.read()[0] % 2, 1U);
}

TEST(Slices, GrowThoughNewsComesLate) {
  constexpr double threads_a_second = 1e8;
  const Capabilities device{.resident_threads = 1024, .news_delay = 100ms};
  u64 threads = device.resident_threads;
  for (int slice = 0; slice < 12; ++slice) {
    const Seconds taken = Seconds(static_cast<double>(threads) / threads_a_second) + 100ms;
    threads = runtime::Speed::after(threads, taken, device, {.most = u32_max});
  }
  EXPECT_NEAR(static_cast<double>(threads) / threads_a_second, 0.3, 0.05);
}

TEST(Slices, LetOneLongDispatchBeStoppedEvenIfTheKernelWasQuickBefore) {
  const Device device;
  const Kernel spin = device.compile(R"(
    @group(0) @binding(0) var<storage, read_write> b: array<u32>;
    @group(0) @binding(1) var<uniform> turns: u32;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      var h = id.x;
      for (var k = 0u; k < turns; k++) { h = h * 1664525u + (h >> 7u); }
      b[id.x] = h | 1u;
    })");
  constexpr u32 length = 1 << 24;
  const Array<u32> b = device.array<u32>(length);
  for (int i = 0; i < 3; ++i) spin.run({b, uniform(1U)});
  EXPECT_EQ(std::ranges::count(b.read(), 0U), 0);
  b.fill(0);
  EXPECT_REFUSED(spin.run({b, uniform(1U << 16)}, {.progress = [](double) { throw Error("no"); }}),
                 "no");
  EXPECT_THAT(std::ranges::count(b.read(), 0U),
              AllOf(testing::Gt(length / 2), testing::Lt(length)));
}

TEST_F(Stopping, AStoppedCallLeavesHostMemoryAlone) {
  Words host(1000);
  const Array<u32> source = device.upload(host);
  for (const std::function<Future<>()>& start : std::vector<std::function<Future<>()>>{
           [&] { return increment.run_async({inout(host)}); },
           [&] { return increment.run_async({out(host)}, {.passes = 1U << 31}); },
           [&] { return source.read_async(0, host); }}) {
    increment.run({inout(host)});
    backend->stalled = true;
    const Future<> first = start();
    const Future<> behind_it = start();
    Completion::of(behind_it).stop();
    Completion::of(first).stop();
    std::ranges::fill(host, 7);
    backend->stalled = false;
    device.wait();
    EXPECT_REFUSED(first.get(), "interrupted");
    EXPECT_REFUSED(behind_it.get(), "interrupted");
    EXPECT_EQ(host, Words(1000, 7));
  }
}

struct TimeOut : Stopping {
  TimeOut() : Stopping({.timeout = 2s}) {}

  void get_stuck() {
    increment.run({counter});
    device.wait();
    backend->stalled = true;
    increment.run({counter});
  }
};

TEST_F(TimeOut, EndsARead) {
  get_stuck();
  EXPECT_REFUSED(std::ignore = counter.read(), "time-out of 2 s");
  EXPECT_EQ(Device().array<u32>(5).read(), Words(5));
}

TEST_F(TimeOut, FiresThoughNobodyWaits) {
  get_stuck();
  std::string error;
  do {
    std::this_thread::sleep_for(100ms);
    error = error_of([&] { device.submit(); });
  } while (error == "(no error)");
  EXPECT_THAT(error, HasSubstr("time-out of 2 s"));
}

TEST_F(TimeOut, LetsAStuckDeviceClose) {
  get_stuck();
  const Device other;
  increment = other.compile(a_to_b(""));
  counter = other.array<u32>();
  device = other;
  EXPECT_TRUE(backend->lost);
}

TEST_F(TimeOut, DoesNotCountTheTimeThatTheHostTakes) {
  int naps = 2;
  increment.run({counter}, {.passes = 50, .progress = [&](double) {
                              if (naps-- > 0) std::this_thread::sleep_for(2100ms);
                            }});
  EXPECT_EQ(counter.read(), Words{50});
}

TEST_F(TimeOut, SparesADeviceThatKeepsFinishingPasses) {
  const Kernel slow = device.compile(a_to_b(
      "var h = b[0]; for (var k = 0u; k < 4000000u; k++) { h = h * 1664525u + (h >> 7u) + 1u; }"
      "b[0] = h;",
      "u32", 1));
  const Future<> job = slow.run_async({counter}, {.passes = 1U << 31});
  EXPECT_FALSE(job.wait_for(5s));
  Completion::of(job).stop();
  EXPECT_REFUSED(job.get(), "interrupted");
  EXPECT_NE(counter.read(), Words{0});
}

}  // namespace
}  // namespace quire::test
