// Reductions and scans of host data, mostly on devices that are far too small for it.

#include <cmath>
#include <random>

#include "faulty_backend.hpp"
#include "os/files.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

constexpr u64 small_limit = 256 * kibibyte;

template <class T>
std::vector<T> random_values(std::size_t count) {
  std::mt19937 random(7);
  std::normal_distribution<float> normal(0.01F, 1);
  std::vector<T> values(count);
  for (T& value : values)
    value = std::is_same_v<T, float> ? static_cast<T>(normal(random)) : static_cast<T>(random());
  return values;
}

template <class T>
void expect_as_on_a_device_array(const Device& device, const std::vector<T>& values) {
  SCOPED_TRACE(values.size());
  const Array<T> array = shared_device().upload(values);
  EXPECT_EQ(sum(device, values), sum(array));
  EXPECT_EQ(min(device, values), min(array));
  EXPECT_EQ(max(device, values), max(array));
  EXPECT_TRUE(inclusive_scan(device, values) == inclusive_scan(array).read());
  std::vector<T> in_place = values;
  exclusive_scan(device, in_place, in_place);
  EXPECT_TRUE(in_place == exclusive_scan(array).read());
}

TEST(HostPrimitives, MatchTheStandardLibraryAtTheEdgesOfTilesAndWindows) {
  const Device device({.memory_limit = small_limit});
  for (const std::size_t length : {0, 1, 2047, 2048, 2049, 8192, 8193, 16'384, 16'385, 999'999}) {
    SCOPED_TRACE(length);
    const Words values = random_values<u32>(length);
    EXPECT_EQ(sum(device, values), std::reduce(values.begin(), values.end()));
    Words expected(length);
    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    Words sums(length, 7);
    inclusive_scan(device, values, std::span(sums));
    EXPECT_TRUE(sums == expected);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0U);
    EXPECT_TRUE(exclusive_scan(device, values) == expected);
  }
  expect_as_on_a_device_array(device, random_values<std::int32_t>(300'001));
  EXPECT_LE(device.stats().peak_bytes_allocated, small_limit);
}

TEST(HostPrimitives, GiveTheFloatsOfADeviceArrayWhateverTheLimits) {
  const std::vector<float> values = random_values<float>(300'001);
  for (const DeviceOptions& options :
       std::vector<DeviceOptions>{{},
                                  {.memory_limit = 70 * kibibyte},
                                  {.page_bytes = 32 * kibibyte, .max_storage_buffers = 8},
                                  {.memory_limit = 1'000'000, .max_workgroups = 3}}) {
    SCOPED_TRACE(options.memory_limit);
    expect_as_on_a_device_array(Device(options), values);
  }
}

TEST(HostPrimitives, ScanThroughThreeLevels) {
  const Device device({.memory_limit = 4 * mebibyte});
  constexpr std::size_t full_level = std::size_t{2048} * 2048;
  for (const std::size_t length : {full_level, 2 * full_level + 300'001})
    expect_as_on_a_device_array(device, random_values<float>(length));
}

TEST(HostPrimitives, FindSpecialFloatsInAnyWindow) {
  const Device device({.memory_limit = small_limit});
  std::vector<float> values(100'000);
  values[70'000] = -0.0F;
  EXPECT_TRUE(std::signbit(min(device, values)) && !std::signbit(max(device, values)));
  values[40'000] = NAN;
  EXPECT_TRUE(std::isnan(min(device, values)) && std::isnan(max(device, values)));
}

TEST(HostPrimitives, ReduceMoreElementsThanAnArrayHolds) {
  // Pages that are only read take no memory.
  constexpr u64 count = (u64{1} << 32) + 100'000;
  os::Mapping memory;
  try {
    memory = os::map_zeros(4 * count);
  } catch (const std::system_error& error) {
    GTEST_SKIP() << error.what();
  }
  const std::span values(reinterpret_cast<u32*>(memory.bytes.data()), count);
  values[5] = 1;
  values[u64{1} << 31] = 20;
  values[u32_max] = 300;
  values.back() = 4000;
  EXPECT_EQ(sum(shared_device(), values), 4321U);
}

TEST(HostPrimitives, MoveTheDataOnce) {
  const Device device({.memory_limit = small_limit});
  Words values(200'000, 1);
  exclusive_scan(device, values, values);
  EXPECT_TRUE(values == counting(values.size()));
  EXPECT_EQ(device.stats().bytes_uploaded, 4 * values.size());
  EXPECT_EQ(device.stats().bytes_downloaded, 4 * values.size());
}

TEST(HostPrimitives, TakeEffectInOrder) {
  const Device device({.memory_limit = small_limit});
  const Kernel odd = device.compile(a_to_b("b[i] = 2 * b[i] + 1;"));
  Words values(200'000);
  const Future<> ones = odd.run_async({inout(values)});
  const Future<u32> count = sum_async(device, values);
  const Future<> indices = exclusive_scan_async(device, values, values);
  const Future<> odds = odd.run_async({inout(values)});
  const Future<Words> squares = inclusive_scan_async(device, values);
  const Future<u32> of_a_temporary = max_async(device, counting(100'000));
  EXPECT_EQ(of_a_temporary.get(), 99'999U);
  EXPECT_EQ(count.get(), values.size());
  EXPECT_TRUE(squares.get() == tabulate(values.size(), [](u32 i) { return (i + 1) * (i + 1); }));
}

TEST(HostPrimitives, LeaveHostMemoryAloneOnceStopped) {
  const auto backend = std::make_shared<FaultyBackend>();
  const Device device = open_on(backend, {.memory_limit = small_limit});
  Words values(1'000'000, 1);
  backend->stalled = true;
  const Future<> scan = inclusive_scan_async(device, values, values);
  detail::Completion::of(scan).stop();
  backend->stalled = false;
  EXPECT_REFUSED(scan.get(), "interrupted");
  EXPECT_EQ(sum(device, values), values.size());
}

TEST(HostPrimitives, RefuseAndChangeNothing) {
  const Device device({.memory_limit = small_limit});
  Words values = counting(100'000);
  const std::span all(values);
  EXPECT_REFUSED(min(device, Words{}), "an empty array has no min or max");
  EXPECT_REFUSED(inclusive_scan(device, values, Words(3)), "has 3 elements for 100000 values");
  EXPECT_REFUSED(inclusive_scan(device, all.first(9), all.subspan(1, 9)), "overlaps the values");
  std::vector<float> floats(values.size());
  EXPECT_REFUSED(detail::scan_on_host(device, HostArray::of(values), HostArray::of(floats),
                                      {.scan = Scan::inclusive})
                     .get(),
                 "the output holds f32, but the values are u32");
  EXPECT_REFUSED(reduce_async(AnyArray(device, {8, Scalar::f64}), Reduction::sum).get(),
                 "a reduction to one word takes u32, i32 or f32, not f64");
  EXPECT_REFUSED(
      detail::fold_to_host(device, part_of(HostArray::of(values), 0, 6), {Reduction::sum}).get(),
      "6 bytes are not a whole number of u32");

  const Array<u32> hog = device.array<u32>(small_limit / 4);
  EXPECT_REFUSED(inclusive_scan(device, values, values), "memory limit");
  EXPECT_TRUE(values == counting(values.size()));
}

}  // namespace
}  // namespace quire::test
