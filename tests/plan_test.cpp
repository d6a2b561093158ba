#include <random>
#include <set>

#include "plan/aliases.hpp"
#include "plan/dispatches.hpp"
#include "plan/slices.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using plan::Home;
using plan::Operand;
using Kind = Binding::Kind;

Operand on_device(u64 memory, u64 first, u64 length, u64 page_bytes = gibibyte) {
  return {.element = element_of<u32>,
          .memory = memory,
          .address = 4 * first,
          .bytes = 4 * length,
          .page_bytes = page_bytes,
          .capacity_bytes = 4 * (first + length)};
}

Operand on_host(Kind kind, u64 first, u64 length) {
  return {.kind = kind, .element = element_of<u32>, .address = 4 * first, .bytes = 4 * length};
}

/// A job that is planned without a device.
struct Planned {
  Planned(const std::string& source, const plan::Request& request, Capabilities device = {},
          const plan::Forced& forced = {})
      : program(source, {}, device),
        plan(plan::plan_job(program, request, device, ~u64{0}, forced)),
        reach(program, plan.job, plan.homes),
        cut(plan.trip ? plan::Cut{}
                      : plan::Cutter(program, plan.job, plan.homes, plan.pagings, device,
                                     plan::tune(program, plan.job, device), reach)
                            .cut(plan.job.grid())) {}

  /// On two device arrays of u32.
  Planned(const std::string& source, u64 length, Capabilities device, bool aliased = false,
          u64 skipped = 0)
      : Planned(source,
                {{on_device(1, skipped, length, device.page_bytes),
                  on_device(aliased ? 1 : 2, skipped, length, device.page_bytes)}},
                device) {}

  [[nodiscard]] std::string steps() const { return "\n" + plan::list_steps(plan); }

  compile::Program program;
  plan::Plan plan;
  plan::Reach reach;
  plan::Cut cut;
};

TEST(Steps, ASnapshotIsTakenAgainFromWhatTheLastPassWrote) {
  const Planned job(a_to_b("b[i] = a[i];"),
                    {{on_host(Kind::in, 0, 100), on_host(Kind::inout, 60, 100)}, {}, {}, 3});
  EXPECT_EQ(job.steps(), R"(
allocate <a>: 400 bytes
allocate <b>: 400 bytes
first:
  upload a[0:400] to <a>[0:400]
  upload b[0:400] to <b>[0:400]
pass 1:
  dispatch shader 1 in 2 x 1 x 1 blocks on <a>[0:400], <b>[0:400]
every pass from 2 to 3:
  copy <b>[0:160] to <a>[240:400]
  dispatch shader 1 in 2 x 1 x 1 blocks on <a>[0:400], <b>[0:400]
last:
  download <b>[0:400] to b[0:400]
)");
}

TEST(Steps, AnEvenPingPongEndsWithACopyOfItsResult) {
  const Planned job(a_to_b("b[i] = a[i + 1u];"),
                    {{on_device(1, 0, 64), on_host(Kind::out, 0, 64)}, {}, {}, 4, {"a", "b"}});
  EXPECT_EQ(job.steps(), R"(
allocate <b>: 256 bytes
first:
  zero <b>[0:256]
every other pass from 1 to 3:
  dispatch shader 1 in 1 x 1 x 1 blocks on a[0:256], <b>[0:256]
every other pass from 2 to 4:
  dispatch shader 1 in 1 x 1 x 1 blocks on <b>[0:256], a[0:256]
after the last pass:
  copy a[0:256] to <b>[0:256]
last:
  download <b>[0:256] to b[0:256]
)");
}

TEST(Steps, ACopiedArrayGivesTheGridAndGoesBackBeforeTheCheck) {
  const std::string source = R"(struct Queue { count: u32, items: array<u32> }
@group(0) @binding(0) var<storage, read_write> q: Queue;
@compute @workgroup_size(1) fn main() { q.count = q.items[q.count]; })";
  const Planned job(source,
                    {.operands = {on_device(1, 0, 401, 1024)},
                     .over = {.array = on_device(1, 0, 1, 1024)},
                     .passes = 2,
                     .checked = true},
                    {.page_bytes = 1024});
  EXPECT_EQ(job.steps(), R"(
allocate <q's header>: 8 bytes
allocate <q>: 1.562 KiB
allocate <the fault>: 32 bytes
allocate <the count>: 16 bytes
first:
  copy q[0:4] to <q's header>[0:4]
  copy q[4:1604] to <q>[0:1600]
  zero <the fault>[0:32]
every pass from 1 to 2:
  copy grid[0:4] to <the count>[0:4]
  copy <q's header>[0:4] to <the count>[0:4]
  read the grid from <the count>[0:4]
  dispatch shader 1 in the grid on <q's header>[0:8], <q>[0:1024], <q>[1024:1600], <the fault>[0:32]
then, even if it failed or was stopped:
  copy <q's header>[0:4] to q[0:4]
  copy <q>[0:1600] to q[4:1604]
last:
  fail if an access out of range is noted in <the fault>[0:32]
)");
}

TEST(Steps, AWindowIsReadBeforeTheOneBehindItIsWritten) {
  const Planned job(a_to_b("b[i] = a[i - 1u];"),
                    {{on_host(Kind::in, 0, 128), on_host(Kind::out, 0, 128)}}, {},
                    {.window_groups = 1});
  EXPECT_EQ(job.steps(), R"(
allocate <a's window>: 256 bytes
allocate <b's window>: 256 bytes
pass 1:
  upload a[0:252] to <a's window>[0:252]
  zero <b's window>[0:256]
  dispatch shader 1 in 1 x 1 x 1 blocks on <a's window>[0:256], <b's window>[0:256]
  upload a[252:508] to <a's window>[0:256]
  download <b's window>[0:256] to b[0:256]
  zero <b's window>[0:256]
  dispatch shader 1 in 1 x 1 x 1 blocks on <a's window>[0:256], <b's window>[0:256]
  download <b's window>[0:256] to b[256:512]
)");
}

TEST(Steps, TwoWindowsTakeTurnsWhereTransfersOverlapAKernel) {
  const Planned job(a_to_b("b[i] = a[i] + a[i + 64];"),
                    {{on_host(Kind::in, 0, 256), on_host(Kind::out, 256, 128)}},
                    {.dialect = Dialect::spirv}, {.window_groups = 1});
  EXPECT_EQ(job.steps(), R"(
allocate <a's window>: 512 bytes
allocate <a's other window>: 512 bytes
allocate <b's window>: 256 bytes
allocate <b's other window>: 256 bytes
pass 1:
  upload a[0:512] to <a's other window>[0:512]
  zero <b's other window>[0:256]
  dispatch shader 1 in 1 x 1 x 1 blocks on <a's other window>[0:512], <b's other window>[0:256]
  copy <a's other window>[256:512] to <a's window>[0:256]
  upload a[512:768] to <a's window>[256:512]
  download <b's other window>[0:256] to b[0:256]
  zero <b's window>[0:256]
  dispatch shader 1 in 1 x 1 x 1 blocks on <a's window>[0:512], <b's window>[0:256]
  download <b's window>[0:256] to b[256:512]
)");
}

TEST(Aliases, StridedArraysShareBytesExactlyWhenTheyHaveOneInCommon) {
  std::mt19937 random(1);
  const auto draw = [&] {
    Strided array{300 + random() % 40, 1 + random() % 4};
    for (auto axes = random() % 4; axes > 0; --axes)
      array.axes.push_back({random() % 5, static_cast<i64>(random() % 41) - 20});
    return array;
  };
  const auto taken = [](const Strided& array) {
    std::set<u64> bytes;
    for (u64 i = 0; i < array.item_bytes; ++i) bytes.insert(array.address + i);
    for (const auto [count, stride] : array.axes) {
      for (const u64 byte : std::exchange(bytes, {})) {
        for (u64 i = 0; i < count; ++i) bytes.insert(byte + i * static_cast<u64>(stride));
      }
    }
    return bytes;
  };
  for (int round = 0; round < 5000; ++round) {
    const Strided a = draw();
    const Strided b = draw();
    const std::set<u64> of_b = taken(b);
    ASSERT_EQ(plan::share_bytes(a, b),
              std::ranges::any_of(taken(a), [&](u64 byte) { return of_b.contains(byte); }));
  }
}

TEST(Plan, ALargeAddIsAnInteriorDispatchAPage) {
  const Planned add(a_to_b("b[i] = a[i];"), u64{1} << 31, {.page_bytes = gibibyte});
  EXPECT_EQ(std::ranges::count(add.cut.dispatches, 1U, &plan::Dispatch::shape), 8);
  EXPECT_EQ(add.cut.dispatches.size(), 8U);
  EXPECT_TRUE(add.cut.shapes[1].interior);
  EXPECT_EQ(add.cut.shapes[1].merge, 4U);
  EXPECT_TRUE(add.cut.shapes[1].resources[0].preloaded);
}

TEST(Plan, OnlyWhatIsProvedIsWindowed) {
  const auto pages_bound = [](const char* body, u64 length = 1 << 20) {
    return Planned(a_to_b(body), length,
                   {.storage_buffers = 900, .page_bytes = length / 4 + (length & 1)})
        .cut.shapes[0]
        .resources[0]
        .pages;
  };
  EXPECT_EQ(pages_bound("b[i] = a[i];"), 1U);
  EXPECT_EQ(pages_bound("for (var k = 0u; k < 3u; k++) { b[i] += a[i + k - 1u]; }"), 2U);
  EXPECT_EQ(pages_bound("for (var k = 0u; k < 3u; k++) { b[i] += a[i + k]; k += b[i]; }"), 2U);
  EXPECT_EQ(pages_bound("for (var k = 0u; k < 3u; k++) { k += b[i]; b[i] += a[i + k]; }"), 16U);
  EXPECT_EQ(pages_bound("var j = i; j = b[i]; b[i] = a[j];"), 16U);
  EXPECT_EQ(pages_bound("b[i] = a[i] + a[2u * i];"), 2U);
  EXPECT_EQ(pages_bound("b[i] = a[i << 16u];"), 16U) << "the index wraps round";
}

TEST(Plan, AnAliasIsCopiedOnlyIfTheKernelCouldTell) {
  const auto copied = [](const char* body) {
    return Planned(a_to_b(body), 5000, {}, true).plan.homes[0].kind == Home::Kind::temporary;
  };
  EXPECT_FALSE(copied("b[i] = a[i] * a[i];"));
  EXPECT_FALSE(copied("if a[i] > 1u { b[i] = a[i]; } else { b[i] = 2u * a[i]; }"));
  EXPECT_FALSE(copied("let t = a[2u * i + 1u]; b[2u * i] = t;"));
  EXPECT_TRUE(copied("b[i] = a[i + 1u];"));
  EXPECT_TRUE(copied("b[i] = 1u; b[i] += a[i];"));
  EXPECT_TRUE(copied("for (var k = 0; k < 2; k++) { b[i] = a[i] + 1u; }"));
}

TEST(Plan, EveryWorkgroupRunsOnceWithItsPagesBound) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 400; ++round) {
    const bool huge = round % 4 == 0;
    const auto width = static_cast<u32>(huge ? 64 : 1 + random() % 70);
    const i64 before = static_cast<i64>(random() % 3) * 20;
    const u64 length = huge ? u32_max - 100 - random() % 4000 : 1 + random() % 20'000;
    const u64 page = huge ? 1 << 28 : u64{64} << random() % 6;
    const u64 skipped = random() % 2 * 37;
    const Capabilities device{.workgroups = huge ? 65535 : 2 + static_cast<u32>(random() % 9),
                              .storage_buffers = 900,
                              .page_bytes = 4 * page,
                              .resident_threads = 64};
    const Planned planned(
        a_to_b(fmt::format("b[i] = a[i - {}u] + a[i + 3u];", before), "u32", width), length, device,
        false, skipped);
    i64 next = 0;
    for (const plan::Dispatch& dispatch : planned.cut.dispatches) {
      const passes::Shape& shape = planned.cut.shapes[dispatch.shape];
      ASSERT_EQ(dispatch.parameters[passes::parameter::first], next);
      const u32 count = dispatch.parameters[passes::parameter::count];
      ASSERT_GE(u64{dispatch.blocks[0]} * dispatch.blocks[1] * shape.merge * shape.repeats, count);
      ASSERT_LE(std::ranges::max(dispatch.blocks), device.workgroups);
      i64 low = next * width - before;
      i64 high = (next += count) * width + 2;
      if (shape.resources[0].guarded)
        std::tie(low, high) =
            std::pair(std::max<i64>(low, 0), std::min(high, static_cast<i64>(length) - 1));
      ASSERT_TRUE(low >= 0 && std::cmp_less(high, length));
      // The two ends are all that a workgroup touches, if it is narrow.
      for (const i64 index : {low, high})
        ASSERT_TRUE(
            dispatch.pages[0].has(static_cast<i64>((static_cast<u64>(index) + skipped) / page)));
      ASSERT_EQ(dispatch.pages[0].count(), shape.resources[0].pages);
    }
    ASSERT_EQ(next, divide_up(length, width));
  }
}

TEST(Slices, RunEachWorkgroupOfTheirDispatchOnce) {
  namespace parameter = passes::parameter;
  std::mt19937 random(1);
  const auto up_to = [&](u32 most) { return 1 + static_cast<u32>(random() % most); };
  for (int round = 0; round < 200; ++round) {
    const std::array<i64, 3> grid{up_to(300), round % 3 > 0 ? up_to(9) : 1,
                                  round % 3 > 1 ? up_to(9) : 1};
    plan::Request request{{on_host(Kind::in, 0, 100), on_host(Kind::out, 100, 100)}};
    request.groups.size = grid;
    const Capabilities device{.workgroups = 1 + up_to(30)};
    const Planned job(a_to_b("b[i] = a[i];"), request, device, {plan::Tuning{up_to(3), up_to(2)}});
    std::multiset<std::array<u32, 3>> groups;
    for (const plan::Step& step : job.plan.round(0)) {
      const auto& whole = std::get<plan::step::Dispatch>(step);
      const passes::Shape& shape = job.plan.shaders[job.plan.bindings[whole.bindings].shader];
      for (u64 done = 0; done < plan::blocks_in(whole, shape);) {
        const u32 most = up_to(up_to(200));
        const plan::step::Dispatch slice = plan::slice_of(whole, shape, done, most);
        const auto [columns, rows, layers] = slice.blocks.value();
        const std::vector<u32>& words = slice.parameters;
        const bool is_line = shape.layout == passes::Layout::line;
        ASSERT_LE(plan::blocks_in(slice, shape), most);
        ASSERT_LE(std::max(columns, rows), device.workgroups);
        ASSERT_EQ(words[parameter::blocks],
                  divide_up(words[parameter::count], u64{shape.merge} * shape.repeats));
        ASSERT_GE(is_line ? words[parameter::row] * rows : columns, words[parameter::blocks]);
        const u32 width = words[parameter::count];
        for (u32 n = 0; n < width * (is_line ? 1 : rows * layers); ++n) {
          groups.insert({words[parameter::first] + n % width,
                         words[parameter::first + 1] + n / width % rows,
                         words[parameter::first + 2] + n / width / rows});
        }
        done += plan::blocks_in(slice, shape);
      }
    }
    std::multiset<std::array<u32, 3>> all;
    for (u32 n = 0; n < grid[0] * grid[1] * grid[2]; ++n)
      all.insert({narrow<u32>(n % grid[0]), narrow<u32>(n / grid[0] % grid[1]),
                  narrow<u32>(n / grid[0] / grid[1])});
    ASSERT_TRUE(groups == all) << round;
  }
}

}  // namespace
}  // namespace quire::test
