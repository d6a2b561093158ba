#include <cmath>
#include <fstream>
#include <random>

#include "faulty_backend.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

/// Pages of two large tiles, or four small ones.
const DeviceOptions browser_like{.page_bytes = 32 << 10, .max_storage_buffers = 8};

/// x -> a x + b, which do not commute.
using Map = std::array<u32, 2>;
constexpr std::string_view affine = R"(alias Element = vec2u;
  const identity = Element(1, 0);
  fn combine(f: Element, g: Element) -> Element { return Element(g.x * f.x, g.x * f.y + g.y); })";
Map compose(const Map& f, const Map& g) { return {g[0] * f[0], g[0] * f[1] + g[1]}; }

std::vector<Map> random_maps(std::size_t count) {
  std::mt19937 random(3);
  std::vector<Map> maps(count);
  for (Map& map : maps) map = {static_cast<u32>(random()) | 1, static_cast<u32>(random())};
  return maps;
}

void check_an_operator(const Device& device, std::size_t length) {
  const std::vector<Map> maps = random_maps(length);
  const Array<Map> array = device.upload(maps);
  std::vector<Map> expected(length);
  std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), Map{1, 0}, compose);
  EXPECT_TRUE(scan(array, affine, Scan::exclusive).read() == expected);
  EXPECT_TRUE(scan(device, maps, affine, Scan::exclusive) == expected);
  EXPECT_EQ(reduce(array, affine), compose(expected.back(), maps.back()));
  EXPECT_EQ(reduce(device, maps, affine), compose(expected.back(), maps.back()));
}

template <class T>
void check_against_the_standard_library(const Device& device,
                                        std::initializer_list<std::size_t> lengths) {
  std::mt19937 random(5);
  for (const std::size_t length : lengths) {
    SCOPED_TRACE(length);
    // Small whole floats add exactly in any order.
    std::vector<T> values(length);
    for (T& value : values)
      value = std::is_same_v<T, u32> ? static_cast<T>(random())
                                     : static_cast<T>(static_cast<int>(random() % 201) - 100);
    // A slice that starts inside a page.
    const Array<T> array = device.array<T>(length + length % 2).slice(length % 2, length);
    array.write(0, values);
    EXPECT_EQ(sum(array), std::accumulate(values.begin(), values.end(), T{}));
    if (length > 0) {
      EXPECT_EQ(std::pair(min(array), max(array)),
                std::pair(std::ranges::min(values), std::ranges::max(values)));
    }
    std::vector<T> expected(length);
    std::inclusive_scan(values.begin(), values.end(), expected.begin());
    EXPECT_TRUE(inclusive_scan(array).read() == expected);
    std::exclusive_scan(values.begin(), values.end(), expected.begin(), T{});
    EXPECT_TRUE(exclusive_scan(array).read() == expected);

    const Words flags = tabulate(length, [&](u32) { return static_cast<u32>(random() % 3); });
    expected.clear();
    for (std::size_t i = 0; i < length; ++i)
      expected.insert(expected.end(), flags[i] != 0 ? 1 : 0, values[i]);
    EXPECT_TRUE(compact(array, device.upload(flags)).read() == expected);

    Words order = counting(length);
    const Array<u32> moved = device.upload(order);
    const Array<T> keys = device.upload(values);
    sort_by_key(keys, moved);
    sort(array);
    std::ranges::stable_sort(order, {}, [&](u32 i) { return values[i]; });
    std::ranges::sort(values);
    EXPECT_TRUE(moved.read() == order && keys.read() == values && array.read() == values);
  }
}

TEST(Primitives, MatchTheStandardLibrary) {
  const Device device(browser_like);
  check_against_the_standard_library<u32>(
      device, {0, 1, 257, 2048, 2049, 4095, 4096, 4097, 8191, 8192, 8193, 60'001});
  check_against_the_standard_library<float>(device, {5000});
}

TEST(Primitives, MatchItThroughTablesOfPages) {
  const Device device({.page_bytes = 32 << 10});
  if (!detail::Access::engine(device)->capabilities().page_tables) GTEST_SKIP();
  check_against_the_standard_library<u32>(
      device, {1, 2049, 4096, 4097, 8192, 8194, 8195, 8196, 16'385, 300'001});
  check_against_the_standard_library<std::int32_t>(device, {20'000});

  const Array<u32> off_the_quads = device.upload(Words(20'000, 1)).slice(1, 19'998);
  const u64 copied = device.stats().bytes_copied;
  EXPECT_TRUE(exclusive_scan(off_the_quads).read() == counting(19'998));
  EXPECT_EQ(device.stats().bytes_copied, copied);
}

TEST(Primitives, MatchItWithoutSubgroupsAndWithLittleWorkgroupMemory) {
  const auto backend = std::make_shared<FaultyBackend>();
  backend->described.adapter.features.clear();
  backend->described.capabilities.features = {};
  backend->described.capabilities.workgroup_bytes = 16384;
  const Device device = open_on(backend, browser_like);
  check_against_the_standard_library<std::int32_t>(device, {2047, 2048, 2049, 8194});
  check_an_operator(device, 5000);
  EXPECT_REFUSED(sum(device.array<double>(2)), "a reduction of f64 needs the feature 'f64'");
  EXPECT_REFUSED(sort(device.array<u64>(2)), "a sort of u64 needs the feature 'i64'");
  EXPECT_REFUSED(inclusive_scan(device.array<Half>(2)), "a scan of f16 needs the feature 'f16'");
}

TEST(Primitives, ApplyAnOperatorInOrderAtTheEdgesOfTiles) {
  for (const std::size_t length : {1, 2, 5, 1023, 1024, 1025, 1024 * 1024 + 1})
    check_an_operator(shared_device(), length);
}

TEST(Primitives, TakeVectorsComponentByComponent) {
  const Device& device = shared_device();
  const std::vector<Map> pairs{{4, 9}, {2, 1}, {2, 8}, {7, 1}, {3, 3}, {5, 0}};
  const Array<Map> array = device.upload(pairs);
  EXPECT_EQ(sum(array), (Map{23, 22}));
  EXPECT_EQ(argmin(array), (Map{1, 5}));
  EXPECT_EQ(argmin(device, pairs), (Map{1, 5}));
  EXPECT_EQ(sum(array, {{2, 3}, 0}).read(), (std::vector<Map>{{11, 10}, {5, 4}, {7, 8}}));
  EXPECT_EQ(sum(device, pairs, {{2, 3}, -1}), (std::vector<Map>{{8, 18}, {15, 4}}));
  EXPECT_EQ(exclusive_scan(array, {{3, 2}, 1}).read(),
            (std::vector<Map>{{0, 0}, {4, 9}, {0, 0}, {2, 8}, {0, 0}, {3, 3}}));
  EXPECT_EQ(argsort(array.view<u32>().slice(0, 5)).read(), (Words{3, 2, 4, 0, 1}));
}

/// Has workgroup `i` look back from `tiles[i]`, in tiles of 1,024 words.
Kernel compile_look_back(const Device& device, u32 patience) {
  std::string source =
      "enable subgroups; alias Item = u32; alias Total = u32; const counts_flags = false;"
      "const items = 4u; const threads = 256u;";
  for (const char* name : {"common", "operator_sum", "with_subgroups", "look_back"}) {
    std::ifstream file(fmt::format("{}/../src/primitives/{}.wgsl", QUIRE_TESTS_DIR, name));
    source.append(std::istreambuf_iterator<char>(file), {});
  }
  source += R"(
    @group(2) @binding(0) var<storage, read_write> tiles: array<u32>;
    @compute @workgroup_size(threads) fn main(@builtin(workgroup_id) group: vec3u, thread: Thread) {
      if rank_of(thread) >= thread.lanes { return; }
      let own = tiles[group.x];
      let before = look_back(own, thread, total_of(own, thread));
      if thread.lane == 0 { tiles[group.x] = before; }
    })";
  return device.compile(source, {.entry = "main", .overrides = {{"patience", patience}}});
}

TEST(Primitives, LookBackNeedsNoOtherWorkgroupToRun) {
  const Device device;
  if (std::ranges::count(device.adapter().features, "subgroups") == 0) GTEST_SKIP();
  constexpr std::size_t tile = 1024;
  constexpr u32 count = 300;
  const Words values = tabulate(tile * count, [](u32 i) { return i * 0x9e3779b9; });
  const auto quads = device.upload(values).view<std::array<u32, 4>>();
  Words sums(values.size());
  std::exclusive_scan(values.begin(), values.end(), sums.begin(), 0U);

  // Each tile stopped between the two halves of its running total.
  Words torn;
  for (std::size_t end = tile; end < values.size(); end += tile) {
    torn.push_back((2 << 16) | (sums[end] & 0xffff));
    torn.push_back((1 << 16) | ((sums[end] - sums[end - tile]) >> 16));
  }
  torn.resize(std::size_t{2} * count);

  const Words in_order = counting(count);
  const Words backwards(in_order.rbegin(), in_order.rend());
  const Words most_silent = tabulate(count / 7, [](u32 i) { return 7 * i + 6; });
  for (const u32 patience : {0, 5}) {
    const Kernel kernel = compile_look_back(device, patience);
    for (const Words& tiles : {in_order, backwards, most_silent, Words{count - 1}}) {
      for (Words notes : {Words(torn.size()), torn}) {
        Words found = tiles;
        kernel.run({inout(notes), quads, inout(found)}, {.groups = tiles.size()});
        EXPECT_EQ(found, tabulate(tiles.size(), [&](u32 i) { return sums[tile * tiles[i]]; }));
      }
    }
  }
}

TEST(Primitives, SortKeysThatShareTheirDigits) {
  const Device device;
  for (const u32 mask : {0U, 1U, 0x80000100U}) {
    const Words values =
        tabulate(10'000, [&](u32 i) { return ~((i * i / 7 * 0x9e3779b9) & mask); });
    Words order = counting(values.size());
    const Array<u32> moved = device.upload(order);
    sort_by_key(device.upload(values), moved);
    std::ranges::stable_sort(order, {}, [&](u32 i) { return values[i]; });
    EXPECT_TRUE(moved.read() == order) << mask;
  }
}

TEST(Primitives, OrderSpecialFloatsAsDocumented) {
  const Device device;
  const Array<float> array =
      device.upload(std::vector{-NAN, 0.0F, INFINITY, -0.0F, NAN, -INFINITY, 1.0F});
  EXPECT_TRUE(std::isnan(min(array)) && std::isnan(max(array)));
  EXPECT_TRUE(std::signbit(min(array.slice(1, 3))));
  sort(array);
  EXPECT_EQ(array.view<u32>().read(),
            (Words{0xff800000, 0x80000000, 0, 0x3f800000, 0x7f800000, 0xffc00000, 0x7fc00000}));
}

TEST(Primitives, SumAndScanThroughThreeLevels) {
  const Device device({.page_bytes = 16 << 20});
  const Array<float> tenths = device.array<float>((1 << 24) + 5);
  tenths.fill(0.1F);
  const double exact = static_cast<double>(tenths.size()) * 0.1F;
  EXPECT_NEAR(sum(tenths), exact, 1e-6 * exact);
  EXPECT_NEAR(inclusive_scan(tenths).slice(tenths.size() - 1, 1).read()[0], exact, 1e-6 * exact);
}

TEST(Primitives, RefuseAndChangeNothing) {
  const Device device({.memory_limit = 1 << 20});
  const Words values = tabulate(150'000, [](u32 i) { return ~i; });
  const Array<u32> array = device.upload(values);
  EXPECT_REFUSED(sort(array), "memory limit");
  EXPECT_REFUSED(sort_by_key(array.slice(0, 50'000), array.slice(50'000, 100'000).view<u64>()),
                 "memory limit");
  EXPECT_REFUSED(sort(array.view<std::int16_t>()), "f32 or f64, not i16");
  EXPECT_REFUSED(sort_by_key(array.slice(9, 9), array.slice(0, 18).view<u64>()), "share memory");
  EXPECT_REFUSED(sum(array, Axis({3, 4}, 0)),
                 "the shape has 12 elements, but the array has 150000");
  EXPECT_REFUSED(reduce(array.view<u64>(), affine), "'Element' is vec2<u32>");
  EXPECT_REFUSED(reduce_async(array.view<Map>(), Reduction::sum).get(), "to one word");
  EXPECT_REFUSED(sort_by_key(array, array), "share memory");
  EXPECT_REFUSED(min(array.slice(0, 0)), "empty");
  EXPECT_TRUE(array.read() == values);
}

}  // namespace
}  // namespace quire::test
