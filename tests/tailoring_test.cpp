// A job that has run for long gets shaders for its own sizes, and must give what it gave before.

#include <set>

#include "api/access.hpp"
#include "runtime/job/habit.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using testing::Not;

class Tailoring : public testing::Test {
 protected:
  void SetUp() override {
    if (device.adapter().backend != "vulkan") GTEST_SKIP() << "only Vulkan tailors";
  }

  /// Of `a_to_b`, with a uniform `p` of this type.
  [[nodiscard]] Kernel compile(std::string_view type, std::string_view body,
                               std::optional<bool> tailored) const {
    Kernel kernel =
        device.compile(fmt::format("struct Pair {{ n: u32, step: i32, size: vec2u }}\n"
                                   "@group(0) @binding(2) var<uniform> p: {};\n{}",
                                   type, a_to_b(body)));
    detail::Access::state(kernel).object->forced.tailored = tailored;
    return kernel;
  }

  [[nodiscard]] Words run(const Kernel& kernel, const Binding& p) const {
    const Array<u32> b = device.array<u32>(a.size());
    kernel.run({{"a", a}, {"b", b}, {"p", p}});
    return b.read();
  }

  const Device& device = shared_device();
  Array<u32> a = device.upload(counting(256));
};

TEST_F(Tailoring, KeepsEveryBitOfAFloat) {
  const std::string source = R"(
    let x = f32(a[i]) + 0.37;
    let n = f32(p);
    var halved = 7.3;
    for (var k = 0u; k < p; k++) { halved *= 0.9; }
    let picked = select(1.7, 2.9, p > 4);
    let all = array(x / n, n / x, exp(n), sin(n), pow(x, n), log(halved), sqrt(picked), 1 / picked,
                    inverseSqrt(n), tan(halved), atan2(n, x), x % n, smoothstep(0, n, x / 256),
                    normalize(vec2(n, 3)).x, fma(n, 0.1, 0.7), unpack4x8unorm(p * 0x01234567).y,
                    cos(f32(arrayLength(&a))), quantizeToF16(n * 1.001), degrees(n),
                    x / 64 + n * 0.37, x / 64 + halved * picked);
    b[i] = bitcast<u32>(all[i % 21]);)";
  const Kernel general = compile("u32", source, false);
  for (const u32 n : {3U, 7U, 11U}) {
    const Words got = run(compile("u32", source, true), uniform(n));
    const auto same = std::ranges::mismatch(got, run(general, uniform(n))).in1 - got.begin();
    EXPECT_EQ(same, std::ssize(got)) << "expression " << same % 21 << " with " << n;
  }
}

TEST_F(Tailoring, TheInteriorKeepsEveryBitOfAFloatToo) {
  const auto bits = [&](plan::Tuning::Interior interior) {
    const Kernel kernel = compile("u32", R"(
      let c = select(1.3, 2.9, i < arrayLength(&a));
      b[i] = bitcast<u32>(array(exp(c), sin(c), log(c), tan(c), atan(c), pow(c, c))[i % 6]) + p;)",
                                  false);
    detail::Access::state(kernel).object->forced.tuning = {.interior = interior};
    return run(kernel, uniform(0U));
  };
  EXPECT_EQ(bits(plan::Tuning::Interior::for_any_values), bits(plan::Tuning::Interior::never));
}

TEST_F(Tailoring, ALargeJobIsPlannedForItsSteadyWordsAlone) {
  const Kernel kernel = compile("Pair", "b[i] = a[(i + p.size.x) % p.n];", false);
  runtime::Pipelines& built = *detail::Access::state(kernel).object;
  built.forced.tuning = {.interior = plan::Tuning::Interior::for_steady_values};
  const Array<u32> b = device.array<u32>(256);
  std::set<std::shared_ptr<runtime::Prepared>> plans;
  for (u32 shift = 0; shift < 5; ++shift) {
    const Binding p = uniform(std::array{100U, 0U, shift, 0U});
    kernel.run({a, b, p});
    EXPECT_EQ(b.read(), tabulate(256, [&](u32 i) { return (i + shift) % 100; }));
    EXPECT_THAT(kernel.explain({a, b, p}), Not(HasSubstr("job.length_a")));
    plans.insert(built.prepared.begin()->second);
  }
  EXPECT_EQ(plans.size(), 2);
}

TEST_F(Tailoring, FindsSizesHoweverTheyAreLoaded) {
  const Kernel kernel = compile("array<Pair, 2>", R"(
    let whole = p;
    let second = p[1];
    b[i] = array(p[0].n, u32(p[0].step), p[0].size.y, whole[1].size.x, u32(second.step / 2),
                 p[a[i] % 2].n, p[1].size[i % 2], arrayLength(&a))[i % 8];)",
                                true);
  const Binding p = uniform(std::array<std::int32_t, 8>{1, -2, 3, 4, 5, -6, 7, 8});
  EXPECT_EQ(run(kernel, p), tabulate(256, [](u32 i) {
              return std::array{1U, -2U, 4U, 7U, -3U, 5U, 7U, 256U}[i % 8];
            }));
  EXPECT_THAT(kernel.explain({a, device.array<u32>(256), p}),
              AllOf(HasSubstr("the length of a"), HasSubstr("8 at byte 28 of p")));
}

TEST_F(Tailoring, EndsALoopThatWrapsRoundByAKnownStep) {
  const Kernel kernel = compile("Pair", R"(
    var turns = 0u;
    for (var k = i - 1; k < i && turns < 999; k += u32(p.step)) { turns++; }
    for (var k = i - 1; k < i && turns < 999; k -= countOneBits(p.n)) { turns++; }
    b[i] = turns;)",
                                true);
  EXPECT_EQ(run(kernel, uniform(std::array{4, -1, 0, 0})),
            tabulate(256, [](u32 i) { return 2 * i; }));
}

TEST_F(Tailoring, StillTestsALoadThatIsMadeAheadOfItsCondition) {
  // Only the loads that the author makes are in range. The rest are gigabytes away.
  const Kernel kernel = compile("Pair", R"(
    var sum = 0u;
    for (var k = 0u; k < p.n + i; k++) { if k < 1 { sum += a[k * k * 0x1000000 + 5]; } }
    for (var k = 0u; k < p.n + i; k++) { if k >= 1 { break; } sum += a[k * k * 0x1000000 + 6]; }
    for (var k = 0u; k < p.size.x; k++) { sum += a[p.size.y]; }
    b[i] = sum;)",
                                true);
  EXPECT_EQ(run(kernel, uniform(std::array{40, 0, 0, 1 << 30})), Words(256, 11));
}

TEST_F(Tailoring, DropsTheTestsOfALoopThatStaysInRange) {
  const auto shader = [&](u32 n) {
    const Kernel kernel =
        compile("u32", "for (var k = 0u; k < p; k++) { b[i] += a[(i + k * k) % p]; }", true);
    EXPECT_EQ(run(kernel, uniform(n)), tabulate(256, [&](u32 i) {
                u32 sum = 0;
                for (u32 k = 0; k < n; ++k) sum += (i + k * k) % n < 256 ? (i + k * k) % n : 0;
                return sum;
              }));
    return kernel.explain({a, device.array<u32>(256), uniform(n)});
  };
  EXPECT_THAT(shader(256), Not(HasSubstr("job.length_a")));
  EXPECT_THAT(shader(257), HasSubstr("job.length_a"));
}

TEST_F(Tailoring, GivesUpAWordThatChangesAndKeepsTheRest) {
  const Kernel kernel = compile("Pair", "b[i] = a[i + p.n] + p.size.x;", true);
  const Array<u32> b = device.array<u32>(256);
  const u64 before = device.stats().pipelines_compiled;
  for (const u32 n : {0U, 0U, 9U, 200U, 0U, 1000U}) {
    kernel.run({a, b, uniform(std::array{n, 0U, 77U, 0U})});
    EXPECT_EQ(b.read(), tabulate(256, [&](u32 i) { return (i + n < 256 ? i + n : 0) + 77; }));
  }
  EXPECT_EQ(device.stats().pipelines_compiled - before, 2);
  EXPECT_THAT(kernel.explain({a, b, uniform(std::array{0U, 0U, 77U, 0U})}),
              AllOf(HasSubstr("77 at byte 8"), Not(HasSubstr("at byte 0"))));
}

TEST_F(Tailoring, IsForJobsThatRunLong) {
  const Kernel kernel = compile("u32", "b[i] += a[i] * p;", {});
  const Array<u32> b = device.array<u32>(1 << 20);
  const auto plan = [&](u32 passes) {
    return kernel.explain({a, b, uniform(3U)}, {.passes = passes});
  };
  EXPECT_THAT(plan(1'000'000), HasSubstr("tailored"));
  EXPECT_THAT(plan(1), Not(HasSubstr("tailored")));
}

TEST_F(Tailoring, EndsOnceAKernelHasManyShaders) {
  const Kernel kernel = compile("u32", "b[i] = a[i] + p;", true);
  const Array<u32> b = device.array<u32>(1 << 20);
  for (u32 n = 1; n <= 128; ++n) kernel.run({a, b.slice(0, n), uniform(n)});
  detail::Access::state(kernel).object->forced.tailored.reset();
  EXPECT_THAT(kernel.explain({a, b, uniform(3U)}, {.passes = 1'000'000}),
              Not(HasSubstr("tailored")));
}

TEST(Habits, RepayOnceTheirPassesHaveTakenLongerThanSomeCompiles) {
  const plan::Request request{.passes = 10};
  runtime::Habit habit(request);
  u32 jobs = 0;
  for (; !habit.asks_for_timing(); ++jobs) habit.count(request);
  EXPECT_GT(jobs, 1);
  EXPECT_FALSE(habit.asks_for_timing());
  EXPECT_FALSE(habit.repays({}));
  habit.note_time(Seconds(0.1) / jobs);
  EXPECT_FALSE(habit.repays(Seconds(1)));
  EXPECT_TRUE(habit.repays(Seconds(0.1)));
  EXPECT_TRUE(habit.repays(Seconds(1)));
}

}  // namespace
}  // namespace quire::test
