// Decides what each command must wait for, from the addresses that it reads and writes. The
// validation layers cannot see a hazard through an address, so this knows nothing of Vulkan, and is
// tested by itself.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "support/numbers.hpp"

namespace quire::backend::vulkan {

/// Work in one lane starts in order, and may overlap unless a barrier comes between. Work in
/// different lanes is in no order unless one waits for the other.
enum class Lane : std::uint8_t { compute, upload, download, graphics };
inline constexpr std::size_t lane_count = 4;
constexpr std::size_t index_of(Lane lane) { return static_cast<std::size_t>(lane); }

/// A lane numbers its submissions from 1. This has one number for each lane.
using Tickets = std::array<u64, lane_count>;

struct Access {
  u64 first = 0;
  u64 end = 0;
  bool writes = false;

  bool operator==(const Access&) const = default;
};

/// For a command that must come after all before it, and before all after it.
inline constexpr Access everything{0, ~u64{0}, true};

/// What carries a command out. One that takes a shader and something else too is `other`.
enum class Unit : std::uint8_t { shader, other };

/// What must finish before what starts. To order only shaders takes a GPU half as long.
enum class Barrier : std::uint8_t { none, shaders, all };

struct Order {
  /// In its own lane.
  Barrier barrier = Barrier::none;
  /// In the other lanes. 0 for nothing.
  Tickets waits{};
};

class Hazards {
 public:
  /// For the next command, which goes in the submission `ticket` of `lane`.
  Order admit(Lane lane, u64 ticket, Unit unit, std::span<const Access> accesses);
  /// The submissions that must finish before the host may make this access.
  [[nodiscard]] Tickets before_host(const Access& access) const;
  /// The host has seen these finish, which orders them before all that it submits from now on.
  void forget(const Tickets& finished);

 private:
  struct Earlier {
    Access access;
    Unit unit;
    u64 ticket;
    /// The strongest that has followed it and applies to it.
    Barrier fence = Barrier::none;
  };

  static void remember(std::vector<Earlier>& lane, const Earlier& latest);

  std::array<std::vector<Earlier>, lane_count> unfinished_;
};

}  // namespace quire::backend::vulkan
