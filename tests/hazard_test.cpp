// Barriers and waits, against a model that knows every pair of commands.

#include <bitset>
#include <random>

#include "backend/vulkan/hazards.hpp"
#include "backend/vulkan/script.hpp"
#include "support.hpp"

namespace quire::test {
namespace {

using backend::vulkan::Access;
using backend::vulkan::Hazards;
using backend::vulkan::Lane;
using backend::vulkan::lane_count;
using backend::vulkan::Order;
using backend::vulkan::Tickets;

Access reading(u64 block) { return {100 * block, 100 * (block + 1), false}; }
Access writing(u64 block) { return {100 * block, 100 * (block + 1), true}; }

TEST(Hazards, OnlyCommandsThatDependOnEachOtherHaveABarrier) {
  Hazards hazards;
  const auto barrier = [&](std::initializer_list<Access> accesses) {
    return hazards.admit(Lane::compute, 1, accesses).barrier;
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
  hazards.admit(Lane::compute, 1, std::array{reading(0), writing(1)});
  hazards.admit(Lane::download, 1, std::array{reading(1), writing(8)});
  hazards.admit(Lane::compute, 2, std::array{reading(2), writing(3)});
  const Order order = hazards.admit(Lane::upload, 1, std::array{reading(9), writing(0)});
  EXPECT_FALSE(order.barrier);
  EXPECT_EQ(order.waits, (Tickets{1, 0, 0}));
  EXPECT_EQ(hazards.before_host(writing(8)), (Tickets{0, 0, 1}));
  EXPECT_EQ(hazards.before_host(reading(9)), Tickets{});
}

TEST(Hazards, ABarrierIsLightOnlyWhereOthersOrderAllButDispatches) {
  using backend::vulkan::Script;
  // `d` is a dispatch, `m` a move, `|` a barrier and `:` a light one.
  for (const std::string_view wanted : {"d|d:d:d|d", "|d:d|d", "m|d:dd|m|d|dm|d:d|", "d|d|d"}) {
    Script script;
    for (const char c : wanted) {
      script.lines.emplace_back();
      if (c == 'd') script.lines.back() = Script::Run{};
      if (c == 'm') script.lines.back() = Script::Move{};
    }
    script.lighten_barriers();
    std::string found(wanted);
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (const auto* barrier = std::get_if<Script::Barrier>(&script.lines[i]))
        found[i] = barrier->is_among_dispatches ? ':' : '|';
    }
    EXPECT_EQ(found, wanted);
  }
}

TEST(Hazards, EveryConflictIsOrdered) {
  constexpr std::size_t count = 400;
  struct Command {
    std::size_t lane;
    u64 ticket;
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
    std::array<std::bitset<count>, lane_count> fenced{};
    while (commands.size() < count) {
      const std::size_t lane = random() % 2 == 0 ? 0 : random() % lane_count;
      if (random() % 4 == 0) ++tickets[lane];
      if (random() % 100 == 0) {
        finished[lane] = tickets[lane] - 1;
        hazards.forget(finished);
      }
      Command next{lane, tickets[lane], std::vector<Access>(1 + random() % 3), {}};
      for (Access& access : next.accesses) {
        const u64 first = random() % memory;
        access = {first, first + 1 + random() % 8, random() % 3 == 0};
      }
      const Order order = hazards.admit(static_cast<Lane>(lane), next.ticket, next.accesses);
      for (std::size_t i = 0; i < commands.size(); ++i) {
        const Command& earlier = commands[i];
        if (order.barrier && earlier.lane == lane) fenced[lane].set(i);
        if (fenced[lane][i] ||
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
