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

Order Hazards::admit(Lane lane, u64 ticket, Unit unit, std::span<const Access> accesses) {
  Order order;
  for (std::size_t other = 0; other < lane_count; ++other) {
    for (const Earlier& earlier : unfinished_[other]) {
      const auto meets = [&](const Access& access) { return conflict(access, earlier.access); };
      if (std::ranges::none_of(accesses, meets)) continue;
      if (other == index_of(lane)) {
        const Barrier needed =
            unit == Unit::shader && earlier.unit == Unit::shader ? Barrier::shaders : Barrier::all;
        if (earlier.fence < needed) order.barrier = std::max(order.barrier, needed);
      } else {
        order.waits[other] = std::max(order.waits[other], earlier.ticket);
      }
    }
  }
  std::vector<Earlier>& own = unfinished_[index_of(lane)];
  for (Earlier& earlier : own) {
    if (earlier.unit == Unit::shader || order.barrier == Barrier::all)
      earlier.fence = std::max(earlier.fence, order.barrier);
  }
  for (const Access& access : accesses) remember(own, {access, unit, ticket});
  return order;
}

void Hazards::remember(std::vector<Earlier>& lane, const Earlier& latest) {
  const auto same = std::ranges::find_if(lane, [&](const Earlier& earlier) {
    return earlier.access == latest.access && earlier.unit == latest.unit;
  });
  if (same != lane.end()) {
    *same = latest;
  } else if (lane.size() < most_remembered) {
    lane.push_back(latest);
  } else {
    lane = {{everything, Unit::other, latest.ticket}};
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
