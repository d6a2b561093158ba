// Where a binding's data is while its job runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/job.hpp"

namespace quire::plan {

struct Home {
  enum class Kind : std::uint8_t {
    /// A uniform that travels with each dispatch.
    immediate,
    /// A device array's own pages.
    in_place,
    /// Pages for this job alone, filled before it and, if written, emptied after it.
    temporary,
    /// The same, but in host memory that the kernel reaches across the link, to spare a copy.
    on_host,
    /// The same, for want of room on the device.
    spilled,
    /// A buffer that holds one window of host memory after another.
    streamed,
  };

  Kind kind = Kind::temporary;
  /// The writable resource whose pages it is reached through.
  std::optional<u32> shares{};
  /// The writable resources that it overlaps. It is a copy, taken again before each pass.
  std::vector<u32> snapshot_of{};
  /// Why a device array is not used in place.
  std::string_view reason{};
  /// Why one that is spilled cannot stream, or what is wrong if one streams slowly.
  std::string obstacle{};
};

inline constexpr std::string_view misaligned = "its layout does not line up with the array's pages";
inline constexpr std::string_view unpadded =
    "its vectors of three lack their padding, which an array has if it is made for the resource";

}  // namespace quire::plan
