#include <random>

#include "plan/dispatches.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using plan::Home;

/// A job on two device arrays of u32, planned without a device.
struct Planned {
  Planned(const std::string& source, u64 length, Capabilities device, bool aliased = false,
          u64 skipped = 0)
      : program(std::make_shared<wgsl::Source>(source, "k.wgsl"), "", {}, device) {
    plan::Request request;
    for (const u64 memory : {1, aliased ? 1 : 2}) {
      request.operands.push_back({.element = element_of<u32>,
                                  .memory = memory,
                                  .address = 4 * skipped,
                                  .bytes = 4 * length,
                                  .page_bytes = device.page_bytes,
                                  .capacity_bytes = 4 * (skipped + length)});
    }
    job = plan::check_job(program, request, device);
    placement = plan::place(program, job, device, ~u64{0});
    plan = plan::expected_plan(program, job, placement, device);
  }

  rewrite::Program program;
  plan::Job job;
  plan::Placement placement;
  plan::Plan plan;
};

TEST(Plan, ALargeAddIsAnInteriorDispatchAPage) {
  const Planned add(a_to_b("b[i] = a[i];"), u64{1} << 31, {.page_bytes = gibibyte});
  EXPECT_EQ(std::ranges::count(add.plan.dispatches, true, &plan::Dispatch::interior), 8);
  EXPECT_EQ(add.plan.dispatches.size(), 8U);
  EXPECT_EQ(add.plan.interior.merge, 4U);
  EXPECT_TRUE(add.plan.interior.resources[0].preloaded);
}

TEST(Plan, OnlyWhatIsProvedIsWindowed) {
  const auto pages_bound = [](const char* body, u64 length = 1 << 20) {
    return Planned(a_to_b(body), length,
                   {.storage_buffers = 900, .page_bytes = length / 4 + (length & 1)})
        .plan.general.resources[0]
        .pages;
  };
  EXPECT_EQ(pages_bound("b[i] = a[i];"), 1U);
  EXPECT_EQ(pages_bound("for (var k = 0u; k < 3u; k++) { b[i] += a[i + k - 1u]; }"), 2U);
  EXPECT_EQ(pages_bound("for (var k = 0u; k < 3u; k++) { b[i] += a[i + k]; k += b[i]; }"), 16U);
  EXPECT_EQ(pages_bound("var j = i; j = b[i]; b[i] = a[j];"), 16U);
  EXPECT_EQ(pages_bound("b[i] = a[i] + a[2u * i];"), 16U);
  EXPECT_EQ(pages_bound("b[i] = a[i << 16u];"), 16U) << "the index wraps round";
}

TEST(Plan, AnAliasIsCopiedOnlyIfTheKernelCouldTell) {
  const auto copied = [](const char* body) {
    return Planned(a_to_b(body), 5000, {}, true).placement.homes[0].kind == Home::Kind::temporary;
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
    for (const plan::Dispatch& dispatch : planned.plan.dispatches) {
      const rewrite::Shape& shape = planned.plan.shape(dispatch);
      ASSERT_EQ(dispatch.parameters[rewrite::parameter::first], next);
      const u32 count = dispatch.parameters[rewrite::parameter::count];
      ASSERT_GE(u64{dispatch.blocks[0]} * dispatch.blocks[1] * shape.merge * shape.repeats, count);
      ASSERT_LE(std::ranges::max(dispatch.blocks), device.workgroups);
      i64 low = next * width - before;
      i64 high = (next += count) * width + 2;
      if (shape.resources[0].guarded)
        std::tie(low, high) =
            std::pair(std::max<i64>(low, 0), std::min(high, static_cast<i64>(length) - 1));
      ASSERT_TRUE(low >= 0 && std::cmp_less(high, length));
      ASSERT_GE((static_cast<u64>(low) + skipped) / page, dispatch.first_pages[0]);
      ASSERT_LT((static_cast<u64>(high) + skipped) / page,
                dispatch.first_pages[0] + shape.resources[0].pages);
    }
    ASSERT_EQ(next, divide_up(length, width));
  }
}

}  // namespace
}  // namespace quire::test
