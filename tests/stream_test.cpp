#include "support.hpp"

namespace quire::test {
namespace {

constexpr u32 length = 300'007;
constexpr u64 limit = 256 << 10;

using Bind = std::function<std::vector<Binding>(Words&, Words&)>;

std::vector<Binding> a_and_b(Words& a, Words& b) { return {in(a), inout(b)}; }
std::vector<Binding> a_to_new_b(Words& a, Words& b) { return {in(a), out(b)}; }

class Streaming : public testing::Test {
 protected:
  void TearDown() override { EXPECT_LE(small.stats().peak_bytes_allocated, limit); }

  [[nodiscard]] bool can_spill() const { return small.adapter().backend == "vulkan"; }

  static std::array<Words, 2> run(const Device& device, const std::string& source, const Bind& bind,
                                  const RunOptions& options) {
    std::array arrays{counting(length, 1U), counting(length, 9U)};
    device.compile(source).run(bind(arrays[0], arrays[1]), options);
    return arrays;
  }

  /// Compares with a device on which all of it fits.
  void expect_same(const std::string& source, const Bind& bind, const RunOptions& options = {}) {
    EXPECT_TRUE(run(small, source, bind, options) == run(large, source, bind, options)) << source;
    EXPECT_EQ(warnings, "");
  }

  /// For a job that Vulkan runs from host memory, and WebGPU refuses.
  void expect_kept_whole(const char* body, const Bind& bind, const std::string& reason,
                         const RunOptions& options = {}, std::optional<RunOptions> if_large = {}) {
    const auto says_why =
        AllOf(HasSubstr("'a' (1.144 MiB)"), HasSubstr("cannot stream"), HasSubstr(reason));
    if (!can_spill()) {
      EXPECT_THAT(
          error_of([&] { run(small, a_to_b(body), bind, options); }),
          AllOf(says_why, HasSubstr("KiB that the memory limit leaves"), HasSubstr("Vulkan")));
      return;
    }
    EXPECT_TRUE(run(small, a_to_b(body), bind, options) ==
                run(large, a_to_b(body), bind, if_large.value_or(options)))
        << body;
    EXPECT_THAT(std::exchange(warnings, ""), says_why);
  }

  std::string warnings;
  const Device small{
      {.memory_limit = limit, .on_warning = [this](const std::string& text) { warnings += text; }}};
  const Device large;
};

TEST_F(Streaming, GivesWhatAResidentRunGives) {
  for (const char* body : {"b[i] = a[i - 70u] + a[i + 2u];", "b[2u * i + 1000u] += a[i];",
                           "if i % 2u == 0u { b[i] += a[i]; b[i + 65u] += 1u; }"}) {
    expect_same(a_to_b(body), a_to_new_b, {.over = length / 3});
    expect_same(a_to_b(body), a_and_b, {.passes = 2});
    expect_same(a_to_b(body), a_to_new_b, {.over = 0});
  }
}

TEST_F(Streaming, ReadsAnAliasAsItWas) {
  for (const char* body : {"b[i] = a[i] + 1u;", "b[i] = a[i - 100u] + a[i + 100u];"}) {
    expect_same(a_to_b(body), [](Words& a, Words&) { return std::vector{in(a), inout(a)}; },
                {.passes = 2});
  }
  expect_kept_whole(
      "b[i] = a[i - 200000u];", [](Words& a, Words&) { return std::vector{in(a), inout(a)}; },
      "'b' would overwrite it too early");
}

constexpr const char* three_arrays = R"(
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32>;
    @group(0) @binding(2) var<storage, read_write> c: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      b[id.x] = a[id.x] + 1u;
      c[arrayLength(&c) - 1u - id.x] = 7u;
    })";

TEST_F(Streaming, DoesNotOverwriteWhatPingPongHasYetToRead) {
  Words start = counting(length);
  Words result(length);
  const auto run = [&] {
    small.compile(three_arrays)
        .run({in(start), out(result), inout(start)}, {.passes = 3, .ping_pong = {"a", "b"}});
  };
  if (!can_spill()) {
    EXPECT_REFUSED(run(), "cannot stream: it would overwrite 'a', which ping-pong starts from");
    return;
  }
  run();
  EXPECT_TRUE(result == counting(length, 3U));
  EXPECT_TRUE(start == Words(length, 7));
}

TEST_F(Streaming, LeavesAWholePassInADeviceArrayIfStopped) {
  const Device device({.memory_limit = 12 * limit});
  const std::array sides{device.array<u32>(length), device.array<u32>(length)};
  Words other(length);
  const auto stop = [](double done) {
    if (done > 0.4) throw std::runtime_error("stopped");
  };
  EXPECT_THROW(device.compile(three_arrays)
                   .run({sides[0], sides[1], inout(other)},
                        {.passes = 20, .ping_pong = {"a", "b"}, .progress = stop}),
               std::runtime_error);
  EXPECT_TRUE(std::ranges::any_of(sides, [](const Array<u32>& side) {
    const Words words = side.read();
    return words[0] > 0 && words == Words(length, words[0]);
  }));
}

TEST_F(Streaming, WarnsIfItMustMoveAnArrayManyTimes) {
  if (can_spill()) GTEST_SKIP() << "Vulkan leaves such an array in host memory";
  const std::string source = a_to_b("b[i] = a[i * 37u % 300000u];");
  EXPECT_TRUE(run(small, source, a_to_new_b, {}) == run(large, source, a_to_new_b, {}));
  EXPECT_THAT(warnings, HasSubstr("'a' (1.144 MiB) streams slowly: its windows move it 3"));
}

TEST_F(Streaming, KeepsASmallFreeArrayResident) {
  const Words a = counting(length);
  Words bins(7);
  double done = 0;
  small
      .compile(R"(
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      if id.x < arrayLength(&a) { atomicAdd(&bins[a[id.x] % 7u], 1u); }
    })")
      .run({in(a), out(bins)},
           {.over = length, .progress = [&](double fraction) { done = fraction; }});
  EXPECT_EQ(bins, tabulate(7, [](u32 bin) { return (length + 6 - bin) / 7; }));
  EXPECT_EQ(done, 1);
}

TEST_F(Streaming, NamesTheAccessThatStopsIt) {
  expect_kept_whole(
      "b[i] = a[b[i] * 7919u % 300000u];", a_and_b,
      "the access a[b[i] * 7919u % 300000u] at kernel.wgsl:4:8 may range over 300000");
  expect_kept_whole("for (var k = i; k < 300000u; k += 640u) { b[k] += a[k]; }", a_and_b, "a[k] at",
                    {.over = 640});
  expect_kept_whole("b[i] += a[i];", a_and_b, "the grid's size is known only on the device",
                    {.over = small.upload(Words{length})}, RunOptions{.over = length});
}

TEST_F(Streaming, SendsMarginsOnce) {
  expect_same(a_to_b("b[i] = a[i - 3000u] + a[i + 3000u];"), a_to_new_b);
  EXPECT_EQ(small.stats().bytes_uploaded, 4 * length);
  EXPECT_EQ(small.stats().bytes_downloaded, 4 * length);
}

TEST_F(Streaming, TakesSeveralPartsOfAnArray) {
  expect_same(
      a_to_b(
          "for (var k = 0u; k < 3u; k++) { b[k * 100002u + i] += a[(k + 1u) % 3u * 100002u + i]; }",
          "u32", 6),
      a_and_b, {.over = 100'002});
  expect_same(a_to_b("let n = arrayLength(&a); b[i] = a[n - 1u - i] - a[0] + a[(i + n / 2u) % n];"),
              a_and_b);
}

TEST_F(Streaming, MakesManyPassesATrip) {
  const auto moved = [&] { return small.stats().bytes_uploaded + small.stats().bytes_downloaded; };
  for (const char* body :
       {"b[i] += a[i - 70u] ^ a[i + 100u];",
        "let n = arrayLength(&a); b[i] = a[(i + n - 1u) % n] + 3u * a[(i + 1u) % n];"}) {
    for (const u32 passes : {2U, 31U, 64U}) {
      const u64 before = moved();
      expect_same(a_to_b(body), a_and_b, {.passes = passes, .ping_pong = {"a", "b"}});
      EXPECT_LT(moved() - before, 4 * length * 8) << passes << " passes of " << body;
    }
  }
}

TEST_F(Streaming, MakesOnePassATripWhereEachNeedsAllOfTheLast) {
  for (const u32 passes : {1U, 2U, 3U, 6U}) {
    for (const auto& bind : {a_and_b, a_to_new_b}) {
      expect_same(a_to_b("b[i] += 3u * a[arrayLength(&a) - 1u - i];"), bind,
                  {.over = 200'000, .passes = passes, .ping_pong = {"a", "b"}});
    }
  }
}

TEST_F(Streaming, FollowsIndicesThatAreData) {
  const Kernel gather = small.compile(a_to_b("b[i] = a[a[i]];"));
  const Words banded = tabulate(length, [](u32 i) { return i % 5 == 0 ? ~0U : i + i % 900; });
  const auto at = [&](u32 i) { return i < length ? banded[i] : 0; };
  Words b(length);
  gather.run({in(banded), out(b)});
  EXPECT_EQ(b, tabulate(length, [&](u32 i) { return at(at(i)); }));
  EXPECT_EQ(warnings, "");
}

TEST_F(Streaming, DoesNotTrustDataThatAnEarlierStepChanges) {
  Words indices = counting(length);
  const Words falling = tabulate(length, [](u32 i) { return length - 1 - i; });
  Words b(length);
  Sequence sequence;
  sequence.add(small.compile(a_to_b("b[i] = a[i];")), {in(falling), out(indices)});
  sequence.add(small.compile(a_to_b("b[i] = a[a[i]];")), {in(indices), out(b)});
  if (!can_spill()) {
    EXPECT_REFUSED(sequence.run(), "'a' (1.144 MiB) cannot stream");
    return;
  }
  sequence.run();
  EXPECT_EQ(b, counting(length));
}

TEST(Windows, FollowSizesWhereverTheyAreKept) {
  const Device device({.page_bytes = 16 << 10, .max_storage_buffers = 8});
  const Kernel transpose = device.compile(R"(
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32>;
    @group(0) @binding(2) var<uniform> n: vec2u;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
      if all(id.xy < n) { b[id.x * n.y + id.y] = a[id.y * n.x + id.x]; }
    })");
  constexpr u32 cells = 90'000;
  const Array<u32> a = device.upload(counting(cells));
  const Array<u32> b = device.array<u32>(cells);
  for (const bool is_on_device : {false, true}) {
    for (const u32 width : {300U, 250U, 360U, 300U}) {
      const std::array sides{width, cells / width};
      const Binding n =
          is_on_device ? Binding(device.upload(Words{width, cells / width})) : uniform(sides);
      transpose.run({a, b, n}, {.over = {360, 360}});
      ASSERT_EQ(b.read(),
                tabulate(cells, [&](u32 i) { return i % sides[1] * width + i / sides[1]; }))
          << width;
    }
  }
  EXPECT_LE(device.stats().pipelines_compiled, 4U);
}

TEST(Windows, FollowSizesInFloatsAndOffsetsInTables) {
  const Device device({.page_bytes = 16 << 10, .max_storage_buffers = 8});
  const Kernel stencil = device.compile(R"(
    struct Stencil { size: vec2f, steps: array<vec4i, 2> }
    @group(0) @binding(0) var<storage, read> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32>;
    @group(0) @binding(2) var<uniform> stencil: Stencil;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
      let size = vec2i(stencil.size);
      let at = i32(id.y) * size.x + i32(id.x);
      if any(vec2i(id.xy) >= size) { return; }
      for (var k = 0; k < 2; k++) { b[at] += a[at + dot(stencil.steps[k].xy, vec2(1, size.x))]; }
    })");
  struct {
    std::array<float, 4> size{300, 300};
    std::array<std::int32_t, 8> steps{1, 0, 0, 0, 0, -1, 0, 0};
  } const settings;
  constexpr u32 cells = 90'000;
  const Array<u32> b = device.array<u32>(cells);
  stencil.run({device.upload(counting(cells)), b, uniform(settings)}, {.over = {300, 300}});
  EXPECT_TRUE(b.read() == tabulate(cells, [](u32 i) {
                return (i + 1 < cells ? i + 1 : 0) + (i >= 300 ? i - 300 : 0);
              }));
}

TEST(Windows, ShareTheBindingsOutAnewWhereEachArrayTurnsAPage) {
  const Device device({.page_bytes = 16 << 10, .max_storage_buffers = 8});
  const Kernel multiply = device.compile(R"(
    @group(0) @binding(0) var<storage, read> starts: array<u32>;
    @group(0) @binding(1) var<storage, read> columns: array<u32>;
    @group(0) @binding(2) var<storage, read> values: array<u32>;
    @group(0) @binding(3) var<storage, read> x: array<u32>;
    @group(0) @binding(4) var<storage, read_write> y: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
      for (var k = starts[id.x]; k < starts[id.x + 1]; k++) { y[id.x] += values[k] * x[columns[k]]; }
    })");
  constexpr u32 rows = 50'000;
  const auto start_of = [](u32 row) { return 3 * row + 700; };
  const auto column_of = [](u32 k) { return k / 3 + k % 3 * 20; };
  const Array<u32> y = device.array<u32>(rows);
  multiply.run({device.upload(tabulate(rows + 1, start_of)),
                device.upload(tabulate(start_of(rows), column_of)),
                device.upload(counting(start_of(rows))), device.upload(counting(2 * rows)), y});
  EXPECT_TRUE(y.read() == tabulate(rows, [&](u32 row) {
                u32 sum = 0;
                for (u32 k = start_of(row); k < start_of(row + 1); ++k) sum += k * column_of(k);
                return sum;
              }));
}

}  // namespace
}  // namespace quire::test
