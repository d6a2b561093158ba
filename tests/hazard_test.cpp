// Barriers and waits, against a model that knows every pair of commands.

#include <bitset>
#include <random>

#include "backend/vulkan/hazards.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using backend::vulkan::Access;
using backend::vulkan::Barrier;
using backend::vulkan::Hazards;
using backend::vulkan::Lane;
using backend::vulkan::lane_count;
using backend::vulkan::Order;
using backend::vulkan::Tickets;
using backend::vulkan::Unit;

Access reading(u64 block) { return {100 * block, 100 * (block + 1), false}; }
Access writing(u64 block) { return {100 * block, 100 * (block + 1), true}; }

TEST(Hazards, OnlyCommandsThatDependOnEachOtherHaveABarrier) {
  Hazards hazards;
  const auto barrier = [&](std::initializer_list<Access> accesses) {
    return hazards.admit(Lane::compute, 1, Unit::shader, accesses).barrier != Barrier::none;
  };
  EXPECT_FALSE(barrier({reading(0), writing(1)}));
  EXPECT_FALSE(barrier({reading(0), writing(2)}));
  EXPECT_TRUE(barrier({reading(1), writing(3)}));
  // That barrier served for the second command too.
  EXPECT_FALSE(barrier({reading(2), writing(4)}));
  EXPECT_TRUE(barrier({writing(2)}));
  EXPECT_TRUE(barrier({writing(2)}));
  EXPECT_TRUE(barrier({{299, 300, false}}));
  hazards.forget({1, 0, 0});
  EXPECT_FALSE(barrier({writing(2)}));
}

TEST(Hazards, AnUploadOverlapsAllButTheWorkThatUsesItsMemory) {
  Hazards hazards;
  hazards.admit(Lane::compute, 1, Unit::shader, std::array{reading(0), writing(1)});
  hazards.admit(Lane::download, 1, Unit::other, std::array{reading(1), writing(8)});
  hazards.admit(Lane::compute, 2, Unit::shader, std::array{reading(2), writing(3)});
  const Order order =
      hazards.admit(Lane::upload, 1, Unit::other, std::array{reading(9), writing(0)});
  EXPECT_EQ(order.barrier, Barrier::none);
  EXPECT_EQ(order.waits, (Tickets{1, 0, 0}));
  EXPECT_EQ(hazards.before_host(writing(8)), (Tickets{0, 0, 1}));
  EXPECT_EQ(hazards.before_host(reading(9)), Tickets{});
}

TEST(Hazards, ABarrierBetweenShadersServesNothingElse) {
  Hazards hazards;
  const auto barrier = [&](Unit unit, Access access) {
    return hazards.admit(Lane::compute, 1, unit, std::array{access}).barrier;
  };
  EXPECT_EQ(barrier(Unit::other, writing(0)), Barrier::none);
  EXPECT_EQ(barrier(Unit::shader, writing(1)), Barrier::none);
  EXPECT_EQ(barrier(Unit::shader, reading(1)), Barrier::shaders);
  EXPECT_EQ(barrier(Unit::shader, reading(0)), Barrier::all);
  EXPECT_EQ(barrier(Unit::shader, writing(2)), Barrier::none);
  EXPECT_EQ(barrier(Unit::shader, reading(2)), Barrier::shaders);
  EXPECT_EQ(barrier(Unit::other, reading(2)), Barrier::all);
}

TEST(Hazards, EveryConflictIsOrdered) {
  constexpr std::size_t count = 400;
  struct Command {
    std::size_t lane;
    u64 ticket;
    Unit unit;
    std::vector<Access> accesses;
    /// The commands that are certain to finish before it starts.
    std::bitset<count> after;
  };
  const auto meet = [](const Access& a, const Access& b) {
    return (a.writes || b.writes) && a.first < b.end && b.first < a.end;
  };
  for (u32 seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    // With much memory, conflicts are rare and a lane's memory of them overflows.
    const u64 memory = u64{40} << (seed % 8);
    Hazards hazards;
    std::vector<Command> commands;
    Tickets tickets{1, 1, 1};
    Tickets finished{};
    std::bitset<count> before_all;
    std::bitset<count> before_shaders;
    while (commands.size() < count) {
      const std::size_t lane = random() % 2 == 0 ? 0 : random() % lane_count;
      if (random() % 4 == 0) ++tickets[lane];
      if (random() % 100 == 0) {
        finished[lane] = tickets[lane] - 1;
        hazards.forget(finished);
      }
      Command next{lane,
                   tickets[lane],
                   random() % 4 == 0 ? Unit::other : Unit::shader,
                   std::vector<Access>(1 + random() % 3),
                   {}};
      for (Access& access : next.accesses) {
        const u64 first = random() % memory;
        access = {first, first + 1 + random() % 8, random() % 3 == 0};
      }
      const Order order =
          hazards.admit(static_cast<Lane>(lane), next.ticket, next.unit, next.accesses);
      for (std::size_t i = 0; i < commands.size(); ++i) {
        const Command& earlier = commands[i];
        const bool is_own = earlier.lane == lane;
        if (is_own && order.barrier == Barrier::all) before_all.set(i);
        if (is_own && order.barrier == Barrier::shaders && earlier.unit == Unit::shader)
          before_shaders.set(i);
        if ((is_own && (before_all[i] || (before_shaders[i] && next.unit == Unit::shader))) ||
            earlier.ticket <= std::max(order.waits[earlier.lane], finished[earlier.lane])) {
          (next.after |= earlier.after).set(i);
        }
      }
      ASSERT_EQ(order.waits[lane], 0U);
      for (std::size_t i = 0; i < commands.size(); ++i) {
        const auto& accesses = commands[i].accesses;
        const bool conflicts =
            std::ranges::find_first_of(accesses, next.accesses, meet) != accesses.end();
        ASSERT_TRUE(!conflicts || next.after[i]) << "seed " << seed << ", command " << i;
      }
      commands.push_back(std::move(next));
    }
  }
}

}  // namespace
}  // namespace quire::test
