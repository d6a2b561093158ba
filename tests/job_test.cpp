#include <fmt/ranges.h>

#include "faulty_backend.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

constexpr auto add_constant = R"(
  struct Step { by: u32, unused: vec3f }
  @group(0) @binding(0) var<storage, read_write> b: array<u32>;
  @group(0) @binding(1) var<storage, read_write> idle: array<u32>;
  @group(0) @binding(2) var<uniform> step: Step;
  @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { b[id.x] += step.by; })";

Binding by(u32 value) { return uniform(std::array<u32, 7>{value}); }

TEST(Jobs, MergedWorkgroupsKeepEveryId) {
  const Kernel kernel = paged_device().compile(R"(
    @group(0) @binding(0) var<storage, read_write> wrong_and_all: array<atomic<u32>>;
    @compute @workgroup_size(3, 2, 2) fn main(@builtin(global_invocation_id) g: vec3u, @builtin(local_invocation_id) l: vec3u,
        @builtin(local_invocation_index) n: u32, @builtin(workgroup_id) w: vec3u, @builtin(num_workgroups) count: vec3u) {
      let right = all(g == w * vec3u(3, 2, 2) + l) && n == l.x + 3 * l.y + 6 * l.z && all(l < vec3u(3, 2, 2)) && all(w < count);
      atomicAdd(&wrong_and_all[0], u32(!right));
      atomicAdd(&wrong_and_all[1], 1 + g.x + g.y + g.z);
    })");
  for (const auto [x, y, z] : {std::array{1001U, 37U, 7U}, {300'001U, 1U, 1U}}) {
    Words result(2);
    ASSERT_THAT(kernel.explain({out(result)}, {.groups = {x, y, z}}),
                HasSubstr("merged, 21 side by side and"));
    kernel.run({out(result)}, {.groups = {x, y, z}});
    EXPECT_EQ(result,
              (Words{0, static_cast<u32>(u64{6} * x * y * z * (3 * x + 2 * y + 2 * z - 1))}));
  }
}

TEST(Jobs, PreloadedElementsAreEachThreadsOwn) {
  const Device device({.page_bytes = 1 << 22, .max_storage_buffers = 8});
  const Words a = counting(5'000'003);
  Words b = tabulate(2'400'001, [](u32 i) { return 7 * i; });
  const Kernel kernel =
      device.compile(a_to_b("if i < arrayLength(&b) { b[i] += a[2u * i + 5u]; }", "u32", 24));
  ASSERT_THAT(kernel.explain({in(a), inout(b)}), AllOf(HasSubstr("held_a"), HasSubstr("held_b")));
  kernel.run({in(a), inout(b)});
  EXPECT_TRUE(b == tabulate(b.size(), [](u32 i) { return 9 * i + 5; }));
}

TEST(Jobs, EachRunSeesItsOwnUniformAndReusesThePipeline) {
  const Device device;
  const Kernel kernel = device.compile(add_constant);
  const Array<u32> b = device.array<u32>(3);
  for (u32 value = 1; value <= 3000; ++value) kernel.run({b, by(value)});
  b.resize(5);
  Words idle(2, 9);
  kernel.run({b, out(idle), by(1)});
  EXPECT_EQ(b.read(), (Words{4'501'501, 4'501'501, 4'501'501, 1, 1}));
  EXPECT_EQ(idle, Words(2));
  EXPECT_EQ(device.stats().pipelines_compiled, 1U);
}

TEST(Jobs, TakeSixteenBindingsAndMoreUniformsThanHaveOffsets) {
  std::string source = "@group(1) @binding(0) var<storage, read_write> sum: u32;";
  std::vector<std::string> terms;
  const Words values = counting(18, 1U);
  std::vector<Binding> bindings;
  for (u32 i = 0; i < values.size(); ++i) {
    source += fmt::format("@group(0) @binding({0}) var<{1}> v{0}: u32;", i,
                          i < 10 ? "uniform" : "storage");
    terms.push_back(fmt::format("v{}", i));
    bindings.push_back(i < 10 ? uniform(values[i]) : in(std::span(values).subspan(i, 1)));
  }
  Words sum(1);
  bindings.push_back(out(sum));
  paged_device()
      .compile(source + fmt::format("@compute @workgroup_size(1) fn main() {{ sum = {}; }}",
                                    fmt::join(terms, "+")))
      .run(bindings, {.over = 1});
  EXPECT_EQ(sum[0], 171U);
}

TEST(Jobs, SlicesOfOneArrayActAsInNumPy) {
  const Kernel kernel = paged_device().compile(a_to_b("b[i] = a[i] + 1u;"));
  for (const auto [from, to, count] :
       {std::array<u32, 3>{0, 1, 900}, {301, 5, 600}, {3, 3, 800}, {0, 100, 100}, {10, 500, 490}}) {
    const Array<u32> array = paged_device().upload(counting(1000));
    Words host = counting(1000);
    kernel.run({array.slice(from, count), array.slice(to, count)});
    kernel.run(
        {in(std::span(host).subspan(from, count)), inout(std::span(host).subspan(to, count))});
    Words expected = counting(1000);
    std::ranges::copy(counting(count, from + 1), expected.begin() + to);
    EXPECT_EQ(array.read(), expected);
    EXPECT_EQ(host, expected);
  }
}

TEST(Jobs, AnAliasThatCannotBeToldIsNotCopied) {
  const Device device({.page_bytes = 1024});
  const Array<u32> array = device.upload(counting(1000));
  device.compile(a_to_b("b[i] = a[i] * 2u;")).run({array, array}, {.passes = 3});
  EXPECT_EQ(array.read(), tabulate(1000, [](u32 i) { return 8 * i; }));
  EXPECT_EQ(device.stats().bytes_copied, 0U);
}

TEST(Jobs, AViewMayStraddlePages) {
  using Triple = std::array<u32, 3>;
  const Array<u32> words = paged_device().upload(counting(900));
  const Kernel kernel =
      paged_device().compile(a_to_b("b[i] = array(a[i][2], a[i][1], a[i][0]);", "array<u32, 3>"));
  EXPECT_REFUSED(kernel.run({words, words}), "elements of 4 bytes (u32) for a stride of 12");
  kernel.run({words.view<Triple>(), words.view<Triple>()});
  EXPECT_EQ(words.read(), tabulate(900, [](u32 i) { return i + 2 - 2 * (i % 3); }));
}

TEST(Jobs, ADeviceArrayMayHoldAHeader) {
  const Kernel kernel = paged_device().compile(R"(
    struct List { count: atomic<u32>, items: array<u32> }
    @group(0) @binding(0) var<storage, read_write> list: List;
    @compute @workgroup_size(1) fn main() { let at = atomicAdd(&list.count, 1u); list.items[at] = at + 1u; })");
  for (const u32 length : {0U, 100U, 700U}) {
    const Array<u32> list = paged_device().array<u32>(1 + length);
    kernel.run({list});
    EXPECT_EQ(list.read(), tabulate(1 + length, [&](u32 i) { return i == 0 ? length : i; }));
  }
}

TEST(Jobs, UseTheTypesThatTheDeviceHas) {
  const std::vector<std::string>& features = paged_device().adapter().features;
  if (std::ranges::count(features, "f16") + std::ranges::count(features, "i64") < 2) GTEST_SKIP();
  std::vector<Half> halves(1025);
  paged_device()
      .compile("enable f16;" +
               a_to_b("b[i] = bitcast<vec2h>(bitcast<u32>(vec2h(a[i], f16(arrayLength(&b))))).y;",
                      "f16"))
      .run({in(halves), out(halves)});
  EXPECT_EQ(halves, std::vector(1025, Half(1025)));
  const Array<Half> from = paged_device().array<Half>(3);
  const Array<Half> to = paged_device().array<Half>(3);
  const Kernel copy = paged_device().compile("enable f16;" + a_to_b("b[i] = a[i];", "f16"));
  for (int round = 0; round < 2; ++round) {
    copy.run({from, to.slice(0, 3)}, {.passes = 2, .ping_pong = {"a", "b"}});
    to.append(std::vector{Half(7)});
  }
  EXPECT_EQ(to.read()[3], Half(7)) << "the neighbour of an odd slice";
  std::vector<i64> wide = counting<i64>(300, i64{1} << 40);
  paged_device()
      .compile(a_to_b("b[i] = a[i64(i) - 1] + a[a[i]];", "i64"))
      .run({in(wide), inout(wide)});
  EXPECT_EQ(wide[0], 0);
  EXPECT_EQ(wide[299], (i64{1} << 40) + 298);
}

TEST(Jobs, MistakesChangeNothing) {
  const Device device({.page_bytes = 1024, .max_storage_buffers = 4});
  const Array<u32> array = device.upload(counting(2000));
  const Kernel gather = device.compile(a_to_b("b[i] = a[b[i]];"));
  Words host(2000, 7);
  EXPECT_THAT(error_of([&] { gather.run({array, out(host)}); }),
              AllOf(HasSubstr("needs 9 storage buffers, but the device has 4"),
                    HasSubstr("a[b[i]] at kernel.wgsl:4:8")));
  EXPECT_REFUSED(gather.run({array.view<float>(), array}), "was given f32");
  EXPECT_REFUSED(gather.run({array, in(host)}), "'b' is read_write");
  EXPECT_REFUSED(gather.run({array, {"b", array}}), "all bindings must have names");
  EXPECT_REFUSED(gather.run({array, paged_device().array<u32>()}), "another device");
  EXPECT_REFUSED(gather.run({array, array}, {.over = -1}), "negative");
  EXPECT_REFUSED(gather.run({array, array}, {.over = (u64{1} << 32) + 1}), "do not fit in a u32");
  EXPECT_REFUSED(device.compile(add_constant).run({array, uniform(std::array<u32, 4>{})}),
                 "      16     12  unused: vec3<f32>");
  EXPECT_EQ(host, Words(2000, 7));
  EXPECT_EQ(array.read(), counting(2000));
}

TEST(Jobs, AFaultThatIsLetOffIsWarnedOfAndRuns) {
  std::vector<std::string> warnings;
  const Device device({.on_warning = [&](const std::string& text) { warnings.push_back(text); }});
  const std::string source =
      a_to_b(R"(if i >= 64 { return; }
    workgroupBarrier();
    var x = a[i];
    both(&x, &x);
    b[i] = x / 0u + u32(bitcast<f32>(0x7f800000u) > 1e38);)") +
      "fn both(p: ptr<function, u32>, q: ptr<function, u32>) { *p += 1; *q *= *p; }";
  Words result(2);
  device.compile(source).run({in(Words{2, 3}), out(result)});
  EXPECT_EQ(result, (Words{10, 17}));
  EXPECT_THAT(warnings,
              AllOf(testing::SizeIs(3), testing::Each(testing::StartsWith("kernel.wgsl:"))));
  EXPECT_REFUSED(std::ignore = device.compile(source, {.strict = true}), "kernel.wgsl:8:");
}

TEST(Jobs, ALongChainOfBranchesTakesTheRightOne) {
  std::string chain = "if i == 0 { b[i] = 1; }";
  for (u32 n = 1; n < 300; ++n)
    chain += fmt::format(" else if i >= {0} && a[i] == {0} {{ b[i] += {0} + 1; }}", n);
  Words result(301);
  paged_device()
      .compile(a_to_b(chain + " else { b[i] = 301; }"))
      .run({in(counting(301)), out(result)});
  EXPECT_EQ(result, counting(301, 1U));
}

TEST(Jobs, AFunctionMayEndInALongChainOfReturns) {
  std::string chain = "fn next(x: u32) -> u32 { if x == 0 { return 1; }";
  for (u32 n = 1; n < 99; ++n) chain += fmt::format(" else if x == {0} {{ return {0} + 1; }}", n);
  Words result(100);
  paged_device()
      .compile(a_to_b("b[i] = next(i);") + chain + " else { return 100; } }")
      .run({out(result)});
  EXPECT_EQ(result, counting(100, 1U));
}

TEST(Jobs, AReadOnlyAtomicMayShareMemoryWithAWritableOne) {
  const Array<u32> both = paged_device().upload(counting(100));
  paged_device()
      .compile(a_to_b("atomicStore(&b[i], atomicLoad(&a[i]) + 1);", "atomic<u32>"))
      .run({both, both});
  EXPECT_EQ(both.read(), counting(100, 1U));
}

TEST(Jobs, AShaderThatTheDeviceRefusesIsOurFault) {
  const auto backend = std::make_shared<FaultyBackend>();
  const Kernel kernel = open_on(backend, {}).compile(a_to_b("b[i] = 1;"));
  backend->spoils_shaders = true;
  try {
    kernel.check();
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), Error::Kind::internal);
  }
}

TEST(Jobs, TakeTheirGridFromTheDevice) {
  const Kernel kernel = paged_device().compile(R"(
    @group(0) @binding(0) var<storage, read_write> count: array<atomic<u32>>;
    @compute @workgroup_size(2) fn main(@builtin(workgroup_id) w: vec3u, @builtin(num_workgroups) n: vec3u) {
      atomicAdd(&count[0], 1u); atomicMax(&count[3], w.x + w.y + w.z); atomicMax(&count[4], n.x + n.y + n.z);
    })");
  for (const auto [x, y, z] : {std::array{70'001U, 2U, 1U}, {1U, 3U, 66'000U}, {5U, 0U, 1U}}) {
    const Array<u32> count = paged_device().upload(Words{x, y, z, 0, 0});
    kernel.run({count}, {.groups = count.slice(0, 3)});
    const u32 all = x * y * z == 0 ? 0 : x + y + z;
    EXPECT_EQ(count.read(), (Words{x + 2 * x * y * z, y, z, std::max(all, 3U) - 3, all}));
  }
  const Array<u32> count = paged_device().upload(Words{5});
  kernel.run({count}, {.over = count, .passes = 2});
  EXPECT_EQ(count.read(), Words{5 + 6 + 12});
}

TEST(Sequences, FollowTheirArraysAndUniforms) {
  const Array<u32> a = paged_device().array<u32>(100);
  const Array<u32> b = paged_device().array<u32>(100);
  Sequence frame;
  const std::size_t step =
      frame.add(paged_device().compile(add_constant), {{"b", a}, {"step", by(1)}});
  frame.add(paged_device().compile(a_to_b("b[i] = 2u * a[i];")), {a, b});
  frame.run();
  a.resize(900);
  b.resize(900);
  frame.set(step, {"step", by(10)});
  EXPECT_GT(frame.time().count(), 0);
  EXPECT_EQ(b.read(), tabulate(900, [](u32 i) { return i < 100 ? 22 : 20; }));

  frame.add(paged_device().compile(add_constant), {{"b", a}});
  EXPECT_REFUSED(frame.run(), "'step'");
  EXPECT_EQ(a.read()[0], 11U);
}

TEST(Sequences, KeepATemporaryThatTheyAreGiven) {
  const Array<u32> b = paged_device().array<u32>(500);
  Sequence frame;
  frame.add(paged_device().compile(a_to_b("b[i] = a[i];")), {in(counting(500)), b});
  const Words in_its_place(500, 7);
  frame.run();
  EXPECT_EQ(b.read(), counting(500));
}

TEST(Sequences, BuildEveryPipelineBeforeTheFirstStep) {
  const Device device;
  const Array<u32> b = device.array<u32>(5);
  u64 built = 0;
  Sequence frame;
  frame.add(device.compile(add_constant), {b, by(1)},
            {.progress = [&](double) { built = device.stats().pipelines_compiled; }});
  frame.add(device.compile(a_to_b("b[i] = a[i];")), {b, b});
  frame.run();
  EXPECT_EQ(built, 2U);
}

TEST(Jobs, ReachEachOf200Pages) {
  constexpr u32 count = 200 * 256;
  Words b(count);
  paged_device()
      .compile(a_to_b("let n = arrayLength(&a); b[n - 1u - i] = a[i * 7919u % n];"))
      .run({in(counting(count)), out(b)});
  EXPECT_TRUE(b == tabulate(count, [](u32 i) { return (count - 1 - i) * 7919 % count; }));
}

TEST(Jobs, TakeTheRightCaseOfALongSwitch) {
  std::string cases;
  for (u32 i = 0; i < 200; ++i) cases += fmt::format("case {}u {{ b[{}] = a[i]; }}", i, 199 - i);
  Words b(200);
  paged_device()
      .compile(a_to_b("switch i {" + cases + "default {} }"))
      .run({in(counting(200)), out(b)});
  EXPECT_EQ(b, tabulate(200, [](u32 i) { return 199 - i; }));
}

TEST(Jobs, ANegativeIndexIsOutOfRangeHoweverLongTheArray) {
  // Only the last pages of it are ever touched.
  constexpr u64 count = (u64{1} << 31) + 4096;
  const std::unique_ptr<void, void (*)(void*)> memory(std::calloc(count, sizeof(u32)), std::free);
  if (!memory) GTEST_SKIP();
  const std::span a(static_cast<u32*>(memory.get()), count);
  std::ranges::fill(a.last(4096), 5);
  Words b(4096, 1);
  Device({.memory_limit = mebibyte})
      .compile(a_to_b("b[i] = a[i32(i + 2147483648u)];"))
      .run({in(a), out(b)});
  EXPECT_EQ(b, Words(4096));
}

TEST(Jobs, WarnOnceForAKernelAndCause) {
  std::vector<std::string> told;
  const Device device({.memory_limit = 64 * kibibyte,
                       .on_warning = [&](const std::string& text) { told.push_back(text); }});
  const Kernel kernel = device.compile(a_to_b("b[i] = a[i];"));
  for (const std::size_t count : {64'000, 128'000}) {
    Words words(count);
    kernel.run({in(words), inout(words)}, {.checked = true});
  }
  EXPECT_THAT(told, testing::ElementsAre(HasSubstr("kernel.wgsl: this job does not fit")));
}

TEST(Jobs, TakeIndicesOf64Bits) {
  if (std::ranges::count(paged_device().adapter().features, "i64") == 0) GTEST_SKIP();
  Words result(3);
  paged_device()
      .compile(a_to_b("var t = array(10u, 20u, 30u); t[u64(i % 2)]++;"
                      "b[i] = t[i64(i)] + t[(u64(i) << 32) | 1] + vec2(1u, 2u)[1li];"))
      .run({out(result)});
  EXPECT_EQ(result, (Words{11 + 20 + 2, 21 + 30 + 2, 30 + 30 + 2}));
}

TEST(Jobs, ConvertAndSaturateHalves) {
  if (std::ranges::count(paged_device().adapter().features, "f16") == 0) GTEST_SKIP();
  Words result(3);
  paged_device()
      .compile("enable f16;" +
               a_to_b("let h = f16(a[i]);"
                      "b[i] = u32(saturate(vec2(h)).y + 10 * vec2h(vec2(bool(h))).x);"))
      .run({in(Words{0, 1, 5}), out(result)});
  EXPECT_EQ(result, (Words{0, 11, 11}));
}

}  // namespace
}  // namespace quire::test
