#include "faulty_backend.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

TEST(Faults, EachAllocationMapAndSubmitFailsCleanly) {
  int failures = 0;
  for (bool failed = true; failed; ++failures) {
    SCOPED_TRACE(failures);
    const auto backend = std::make_shared<FaultyBackend>();
    {
      const Device device = open_on(backend, {.page_bytes = 4096});
      const Kernel kernel = device.compile(a_to_b("b[i] = a[i + 1u];"));
      const Array<u32> array = device.upload(counting(1500));
      const Words more = counting(1500, 1500U);
      Words result(2999);
      backend->countdown = failures + 1;
      const std::string error = error_of([&] {
        array.append(more);
        kernel.run({in(array.read()), out(result)});
      });
      failed = backend->countdown == 0;
      backend->countdown = -1;
      if (backend->lost) {
        EXPECT_THAT(error, HasSubstr("the device is lost (a fault was injected)"));
        EXPECT_REFUSED(std::ignore = array.read(), "the device is lost");
        EXPECT_REFUSED(kernel.run({array, array}), "the device is lost");
        EXPECT_REFUSED(device.wait(), "the device is lost");
      } else {
        EXPECT_THAT(error, HasSubstr(failed ? "memory" : "(no error)"));
        EXPECT_EQ(array.read(), counting(array.size()));
        EXPECT_EQ(result, failed ? Words(2999) : counting(2999, 1U));
      }
    }
    EXPECT_TRUE(std::ranges::all_of(backend->buffers, &std::weak_ptr<backend::Buffer>::expired));
  }
  EXPECT_GT(failures, 10);
}

TEST(Faults, SmallerPagesAreTriedBeforeGivingUp) {
  const auto backend = std::make_shared<FaultyBackend>();
  backend->largest_buffer = 8 * mebibyte;
  const Device device = open_on(backend, {.page_bytes = 128 * mebibyte});
  const Array<u32> array = device.upload(counting(100));
  array.resize(5'000'000);
  EXPECT_EQ(array.page_count(), 3U);
  EXPECT_EQ(array.slice(0, 100).read(), counting(100));
  backend->largest_buffer = mebibyte;
  EXPECT_REFUSED(std::ignore = device.array<u32>(5'000'000), "the device refused");
}

TEST(Faults, AStuckDeviceTimesOut) {
  const auto backend = std::make_shared<FaultyBackend>();
  const Device device = open_on(backend, {.timeout = Seconds(2)});
  const Array<u32> array = device.array<u32>(5);
  backend->stalled = true;
  const Future<Words> reading = array.read_async();
  EXPECT_FALSE(reading.wait_for(Seconds(0.01)));
  EXPECT_REFUSED(reading.get(), "time-out of 2 s");
  EXPECT_EQ(Device().array<u32>(5).read(), Words(5));
}

TEST(Faults, ACpuDriverHasAMemoryLimit) {
  const Device device;
  EXPECT_EQ(device.limits().memory_limit != 0, device.adapter().kind == Adapter::Kind::cpu);
  EXPECT_REFUSED(Device({.adapter = "no such thing"}).wait(), "no adapter matches 'no such thing'");
}

}  // namespace
}  // namespace quire::test
