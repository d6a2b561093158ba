// Where each binding's data is while the job runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/job.hpp"
#include "plan/pages.hpp"
#include "plan/tuning.hpp"

namespace quire::plan {

struct Home {
  enum class Kind : std::uint8_t {
    /// A uniform that travels with each dispatch.
    immediate,
    /// A device array's own pages.
    in_place,
    /// Pages for this job alone, filled before it and, if written, emptied after it.
    temporary,
    /// The same, but in host memory that the kernel reaches across the link.
    on_host,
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
};

inline constexpr std::string_view misaligned = "its layout does not line up with the array's pages";

struct Placement {
  std::vector<Home> homes;
  /// Workgroups along x in one window, if anything is streamed.
  u32 window_groups = 0;
};

/// `free_bytes` is what the memory limit leaves.
Placement place(const Program& program, const Job& job, const Capabilities& device, u64 free_bytes,
                const Forced& forced);

/// WebGPU binds no less than a type takes, and ping-pong binds one memory to two types.
u64 least_binding_bytes(const Program& program, const Job& job, u32 resource);

/// Indices `per_group * g + low` to `per_group * g + high` hold all that workgroup g touches in
/// the resource's pages, as far as they are in range. Nothing if that is not proved.
std::optional<analysis::Linear> reach_of(const Program& program, const Job& job,
                                         const std::vector<Home>& homes, u32 resource);

/// The elements in range that workgroups `first` to `end - 1` reach, as a half-open interval.
std::pair<u64, u64> elements_reached(const analysis::Linear& reach, u32 length, u64 first, u64 end);

Paging paging_at(const Program& program, const Job& job, u32 resource, const Home& home,
                 const Capabilities& device);

/// The bytes that a kernel may reach of a resource. An empty array still has a first element.
u64 extent_of(const Program& program, const Job& job, u32 resource);

/// Why a resource's pages must all be there at once.
std::string why_not_windowed(const Program& program, const Job& job, u32 resource);

}  // namespace quire::plan
