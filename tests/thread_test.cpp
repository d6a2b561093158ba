#include <future>
#include <thread>

#include "runtime/engine/task.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

void on_threads(u32 count, const std::function<void(u32)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (u32 t = 0; t < count; ++t) threads.emplace_back(work, t);
}

TEST(Threads, ShareADeviceAndGetTheirOwnErrors) {
  const Kernel kernel = paged_device().compile(a_to_b("b[i] = a[i] + 1u;"));
  on_threads(8, [&](u32 t) {
    for (u32 round = 0; round < 30; ++round) {
      const Array<u32> array = paged_device().upload(counting(500 + round, t));
      kernel.run({array, array});
      const std::string name = fmt::format("thread{}", t);
      EXPECT_REFUSED(kernel.run({{name, array}}), name);
      EXPECT_EQ(array.read(), counting(500 + round, t + 1));
    }
  });
}

TEST(Threads, SetAMirrorAtOnce) {
  Mirror<u32> mirror = paged_device().mirror<u32>(100'000);
  on_threads(4, [&](u32 t) {
    for (u32 i = t; i < mirror.size(); i += 200) mirror.set(i, i);
  });
  mirror.flush();
  EXPECT_EQ(mirror.array().read(), tabulate(100'000, [](u32 i) { return i % 200 < 4 ? i : 0; }));
}

TEST(Threads, CallsTakeEffectInOrderThoughNobodyWaits) {
  const Kernel kernel = paged_device().compile(a_to_b("b[i] = a[i] + 1u;"));
  std::array arrays{counting(5000), Words(5000)};
  std::vector<Future<>> runs;
  runs.reserve(40);
  for (u32 i = 0; i < 40; ++i)
    runs.push_back(kernel.run_async({in(arrays[i % 2]), out(arrays[1 - i % 2])}));
  std::promise<void> done;
  runs.back().on_ready([&] { done.set_value(); });
  done.get_future().wait();
  EXPECT_EQ(arrays[0], counting(5000, 40U));
}

runtime::Detached count_on_the_device(std::promise<Words> result) {
  const Device device = co_await Device::open_async();
  const std::string source = a_to_b("b[i] = i + a[i];");
  const Future<Kernel> compiling = device.compile_async(source);
  const Kernel kernel = co_await compiling;
  const Array<u32> array = co_await device.array_async<u32>(100);
  const std::vector<Binding> bindings{array, array};
  const Future<> running = kernel.run_async(bindings);
  co_await running;
  result.set_value(co_await array.read_async());
}

TEST(Threads, ACoroutineMayOwnItsDevice) {
  std::promise<Words> result;
  std::future<Words> words = result.get_future();
  count_on_the_device(std::move(result));
  EXPECT_EQ(words.get(), counting(100));
}

}  // namespace
}  // namespace quire::test
