// What reaching memory by address must get right. The answers hold on every backend, and what they
// cost only on Vulkan.

#include <cstring>
#include <list>
#include <random>

#include "faulty_backend.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

bool has_addresses(const Device& device) { return device.adapter().backend == "vulkan"; }

/// With pages of 64 KiB that nobody has asked for, so that several may be one allocation.
Device device_with_small_pages() {
  const auto backend = std::make_shared<FaultyBackend>();
  backend->described.capabilities.storage_bytes = 64 * kibibyte;
  return open_on(backend, {});
}

TEST(Addresses, AViewThatDoesNotLineUpIsUsedWhereItIs) {
  struct Case {
    std::string type;
    u32 words;
    std::string body;
  };
  const std::array cases{
      Case{"array<vec4u>", 4, "b[i] += vec4u(1);"},
      Case{"array<array<u32, 3>>", 3, "let v = b[i]; b[i] = array(v[0] + 1, v[1] + 1, v[2] + 1);"},
      Case{"array<array<atomic<u32>, 5>>", 5,
           "for (var k = 0; k < 5; k++) { atomicAdd(&b[i][k], 1); }"},
      Case{"array<array<vec2u, 35>>", 70,
           "var v = b[i]; for (var k = 0; k < 35; k++) { v[k] += vec2u(1); } b[i] = v;"}};
  for (const Case& each : cases) {
    const Kernel kernel = paged_device().compile(fmt::format(
        "@group(0) @binding(0) var<storage, read_write> b: {};\n@compute @workgroup_size(64)\n"
        "fn main(@builtin(local_invocation_index) i: u32) {{ {} }}",
        each.type, each.body));
    for (const u32 first : {1U, 2U, 251U, 256U}) {
      SCOPED_TRACE(fmt::format("{} from {}", each.type, first));
      // The last 14 invocations are out of range.
      const u32 count = 50 * each.words;
      const Array<u32> array = paged_device().upload(counting(5000));
      const u64 copied = paged_device().stats().bytes_copied;
      kernel.run({array.slice(first, count).AnyArray::view({4 * each.words})}, {.groups = 1});
      EXPECT_EQ(array.read(),
                tabulate(5000, [&](u32 i) { return i + (i - first < count ? 1 : 0); }));
      EXPECT_TRUE(!has_addresses(paged_device()) || paged_device().stats().bytes_copied == copied);
    }
  }
}

TEST(Addresses, EachOfTwoLoadsFindsItsOwnPageOfTriples) {
  const Words a = counting(15'000);
  Words b(a.size());
  paged_device()
      .compile(a_to_b("b[i][2] = 3 * a[i - 69][2] + 5 * a[i][2];", "array<u32, 3>", 96))
      .run({in(std::as_bytes(std::span(a))), out(std::as_writable_bytes(std::span(b)))});
  EXPECT_TRUE(b == tabulate(b.size(), [](u32 at) {
                return at % 3 != 2 ? 0 : 5 * at + (at < 3 * 69 ? 0 : 3 * (at - 3 * 69));
              }));
}

TEST(Addresses, AHeaderAndAFixedArrayRunAcrossPagesAndNoFurther) {
  const Kernel kernel = paged_device().compile(R"(
    struct List { bias: array<u32, 300>, items: array<u32> }
    @group(0) @binding(0) var<storage, read> list: List;
    @group(0) @binding(1) var<storage, read_write> fixed: array<u32, 600>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      fixed[id.x] = list.items[id.x] + list.bias[299] + fixed[id.x + 1000];
    })");
  const Array<u32> array = paged_device().upload(counting(3000));
  const u64 copied = paged_device().stats().bytes_copied;
  kernel.run({array.slice(7, 800), array.slice(1001, 600)}, {.over = 2000});
  EXPECT_EQ(array.read(), tabulate(3000, [](u32 at) {
              const u32 i = at - 1001;
              return i >= 600 ? at : (i < 500 ? 307 + i : 0) + 306;
            }));
  EXPECT_TRUE(!has_addresses(paged_device()) || paged_device().stats().bytes_copied == copied);
}

TEST(Addresses, AnArrayMadeAtItsSizeNeedsNoTableUntilItGrows) {
  const Device device = device_with_small_pages();
  if (!has_addresses(device)) GTEST_SKIP() << "WebGPU binds each page";
  const Kernel reverse = device.compile(a_to_b("b[i] = a[arrayLength(&a) - 1 - i];"));
  const Array<u32> array = device.upload(counting(100'000));
  const auto expect = [&](const char* form) {
    Words reversed(array.size());
    EXPECT_THAT(
        reverse.explain({array, out(reversed)}),
        HasSubstr(fmt::format("used where it is\n    {} elements, {}", array.size(), form)));
    reverse.run({array, out(reversed)});
    std::ranges::reverse(reversed);
    EXPECT_TRUE(reversed == counting(array.size()));
  };
  expect("one page");
  array.append(counting(100'000, 100'000U));
  EXPECT_LT(device.stats().bytes_copied, 64 * kibibyte);
  expect("paged, through a table");
  array.resize(40'000);
  array.shrink_to_fit();
  EXPECT_EQ(device.stats().bytes_allocated, 192 * kibibyte);
  expect("one page");
}

TEST(Addresses, OneAllocationGrowsShrinksAndIsCopiedWithinATightLimit) {
  constexpr u32 unit = 16 * kibibyte;
  const Device device({.memory_limit = 64 * 4 * unit});
  const Array<u32> array = device.upload(counting(31 * unit));
  for (const u32 units : {33, 64})
    array.append(counting<u32>(units * unit - array.size(), array.size()));
  array.slice(48 * unit, 16 * unit).copy_from(array.slice(0, 16 * unit));
  EXPECT_EQ(array.slice(63 * unit, 1).read(), Words{15 * unit});
  for (const u32 size : {40 * unit, 4 * unit, 1U}) {
    array.resize(size);
    array.shrink_to_fit();
    EXPECT_EQ(device.stats().bytes_allocated, std::max(4 * size, 256U));
    EXPECT_TRUE(array.read() == counting(size));
  }
}

TEST(Addresses, ASmallHostArrayMayBeLongerThanAPageOfItsElements) {
  for (const u32 buffers : {0, 8}) {
    const Device device({.page_bytes = 100'000, .max_storage_buffers = buffers});
    Words values = counting(20'000);
    device.compile(a_to_b("b[i] = a[i] + 1;")).run({in(values), inout(values)});
    EXPECT_TRUE(values == counting(20'000, 1U));
  }
}

TEST(Addresses, PagesOfOneAllocationActAsAnyOthers) {
  using Triple = std::array<std::uint16_t, 3>;
  const Device device = device_with_small_pages();
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::vector<Triple> model(random() % 50'000 + 1);
    const Array<Triple> array = device.array<Triple>(model.size());
    for (int step = 0; step < 8; ++step) {
      const std::size_t first = random() % model.size();
      const std::size_t count = random() % (model.size() - first);
      const std::size_t from = random() % (model.size() - count);
      const auto mark = static_cast<std::uint16_t>(random());
      std::ranges::fill(std::span(model).subspan(first, count), Triple{mark, 1, mark});
      array.write(first, std::span(model).subspan(first, count));
      model[from] = {2, mark, 3};
      array.scatter(Words{static_cast<u32>(from)}, std::vector{model[from]});
      std::memmove(&model[first], &model[from], count * sizeof(Triple));
      array.slice(first, count).copy_from(array.slice(from, count));
      model.resize(random() % 50'000 + 1);
      array.resize(model.size());
      if (random() % 3 == 0) array.shrink_to_fit();
      ASSERT_TRUE(array.read() == model) << round << ", " << step;
    }
  }
}

TEST(Addresses, ThereIsNoLimitOnBindings) {
  const Device& device = paged_device();
  if (!has_addresses(device)) GTEST_SKIP() << "WebGPU has one";
  constexpr u32 count = 120;
  std::string declarations = "@group(1) @binding(0) var<storage, read_write> sums: array<u32>;\n";
  std::string sum = "0u";
  std::vector<Binding> bindings;
  for (u32 k = 0; k < count; ++k) {
    declarations += fmt::format(
        "@group(0) @binding({0}) var<storage> a{2}: array<u32>;\n"
        "@group(0) @binding({1}) var<uniform> w{2}: u32;\n",
        2 * k, 2 * k + 1, k);
    sum += fmt::format(" + a{0}[id.x] * w{0}", k);
    bindings.emplace_back(device.upload(Words(300, k)));
    bindings.push_back(uniform(k + 1));
  }
  Words sums(300);
  bindings.push_back(out(sums));
  device
      .compile(declarations + "@compute @workgroup_size(64)\n" +
               "fn main(@builtin(global_invocation_id) id: vec3u) { sums[id.x] = " + sum + "; }")
      .run(bindings);
  EXPECT_EQ(sums, Words(300, (count - 1) * count * (count + 1) / 3));
}

TEST(Addresses, EachOfManySmallJobsKeepsItsOwnHostDataAndUniforms) {
  const Device device;
  const Kernel kernel = device.compile("@group(0) @binding(2) var<uniform> u: array<vec4u, 25>;" +
                                       a_to_b("b[i] += a[i] * u[i / 4][i % 4];"));
  const Array<u32> sums = device.array<u32>(100);
  Words values;
  std::array<u32, 100> weights{};
  for (u32 round = 1; round <= 200; ++round) {
    values.assign(100, round);
    std::iota(weights.begin(), weights.end(), round % 2);
    kernel.run({in(values), sums, uniform(weights)});
  }
  EXPECT_EQ(sums.read(), tabulate(100, [](u32 i) { return 20'100 * i + 10'000; }));
}

TEST(Addresses, TransfersAndKernelsKeepTheirOrderWhileTheyOverlap) {
  // Large enough for the queues that only copy.
  constexpr u32 size = 300'000;
  const Device device;
  const Kernel mix = device.compile(a_to_b("b[i] = 3 * b[i] + a[arrayLength(&a) - 1 - i];"));
  std::mt19937 random(2);
  std::vector<Words> models(5, Words(size));
  const Array<u32> all = device.array<u32>(u64{size} * models.size());
  const auto part = [&](std::size_t k) { return all.slice(k * size, size); };
  std::list<std::tuple<Words, Words, Future<>>> reads;
  for (int step = 0; step < 200; ++step) {
    const std::size_t to = random() % models.size();
    const std::size_t from = (to + 1 + random() % (models.size() - 1)) % models.size();
    switch (random() % 6) {
      case 0:
        models[to] = counting(size, static_cast<u32>(random()));
        part(to).write(0, models[to]);
        break;
      case 1: {
        Words into(size);
        const Future<> done = part(to).read_async(0, into);
        reads.emplace_back(std::move(into), models[to], done);
        break;
      }
      case 2:
        models[to] = models[from];
        part(to).copy_from(part(from));
        break;
      default:
        for (u32 i = 0; i < size; ++i)
          models[to][i] = 3 * models[to][i] + models[from][size - 1 - i];
        mix.run({part(from), part(to)});
    }
  }
  for (const auto& [got, wanted, done] : reads) {
    done.get();
    EXPECT_TRUE(got == wanted);
  }
  for (std::size_t k = 0; k < models.size(); ++k) EXPECT_TRUE(part(k).read() == models[k]);
}

TEST(Addresses, AJobStreamsOnceAnotherProgramHasTakenTheMemory) {
  const auto backend = std::make_shared<FaultyBackend>();
  const Device device = open_on(backend, {});
  backend->spare = backend->largest_buffer = 3 * mebibyte;
  const Words a = counting(5'000'000);
  Words b(a.size());
  device.compile(a_to_b("b[i] = a[i];")).run({in(a), out(b)});
  EXPECT_TRUE(a == b);
  EXPECT_LE(device.stats().peak_bytes_allocated, 3 * mebibyte);
}

}  // namespace
}  // namespace quire::test
