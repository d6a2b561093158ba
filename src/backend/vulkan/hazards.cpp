#include "backend/vulkan/hazards.hpp"

#include <algorithm>

namespace quire::backend::vulkan {

namespace {

/// A lane with more is taken to have written everything, so that a command's cost is bounded.
constexpr std::size_t most_remembered = 64;

bool conflict(const Access& a, const Access& b) {
  return (a.writes || b.writes) && std::max(a.first, b.first) < std::min(a.end, b.end);
}

}  // namespace

Order Hazards::admit(Lane lane, u64 ticket, std::span<const Access> accesses) {
  Order order;
  for (std::size_t other = 0; other < lane_count; ++other) {
    for (const Earlier& earlier : unfinished_[other]) {
      const auto meets = [&](const Access& access) { return conflict(access, earlier.access); };
      if (std::ranges::none_of(accesses, meets)) continue;
      if (other == index_of(lane)) {
        order.barrier |= !earlier.is_fenced;
      } else {
        order.waits[other] = std::max(order.waits[other], earlier.ticket);
      }
    }
  }
  std::vector<Earlier>& own = unfinished_[index_of(lane)];
  for (Earlier& earlier : own) earlier.is_fenced |= order.barrier;
  for (const Access& access : accesses) remember(own, access, ticket);
  return order;
}

void Hazards::remember(std::vector<Earlier>& lane, const Access& access, u64 ticket) {
  if (const auto same = std::ranges::find(lane, access, &Earlier::access); same != lane.end()) {
    *same = {access, ticket, false};
  } else if (lane.size() < most_remembered) {
    lane.push_back({access, ticket, false});
  } else {
    lane = {{everything, ticket, false}};
  }
}

Tickets Hazards::before_host(const Access& access) const {
  Tickets tickets{};
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    for (const Earlier& earlier : unfinished_[lane]) {
      if (conflict(access, earlier.access)) tickets[lane] = std::max(tickets[lane], earlier.ticket);
    }
  }
  return tickets;
}

void Hazards::forget(const Tickets& finished) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    std::erase_if(unfinished_[lane],
                  [&](const Earlier& earlier) { return earlier.ticket <= finished[lane]; });
  }
}

}  // namespace quire::backend::vulkan
