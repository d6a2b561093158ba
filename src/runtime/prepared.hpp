// A job between its plan and its commands: where its data is, and its dispatches, bound.
#pragma once

#include <array>

#include "plan/dispatches.hpp"
#include "runtime/call.hpp"

namespace quire::runtime {

/// Where one resource is on the device.
struct Location {
  /// For a `whole` slot, and for `page` slots.
  Slice whole{};
  std::vector<Slice> pages{};
  plan::Paging paging{};
  /// The bound bytes that are there, header first.
  Region bytes{};
};

struct Launch {
  backend::Dispatch command;
  std::vector<u32> parameters;
  u64 threads = 0;
};

struct Prepared {
  plan::Job job;
  plan::Placement placement;
  std::vector<Location> locations{};
  /// For even passes, and for odd ones if there is ping-pong.
  std::array<std::vector<Launch>, 2> launches{};

  /// Memory that is the job's alone. A job with any is not kept for next time.
  std::vector<Page> buffers{};
  std::vector<std::unique_ptr<Storage>> arrays{};
  Slice fault{};
  Slice count{};

  [[nodiscard]] bool is(u32 resource, plan::Home::Kind kind) const {
    return placement.homes[resource].kind == kind && !placement.homes[resource].shares;
  }
};

/// Finds or allocates every location.
Task<> locate(Runtime& runtime, const Call& call, Prepared& prepared);

/// Plans the workgroups in `range` over `locations`, and builds their pipelines and bind groups.
Task<std::vector<Launch>> bind_launches(Runtime& runtime, const Call& call,
                                        const Prepared& prepared,
                                        std::span<const Location> locations,
                                        plan::GroupRange range);

void record(Runtime& runtime, const Call& call, const Prepared& prepared, const Launch& launch);

/// One pass of a job that has streamed resources.
Task<> stream(Runtime& runtime, const Call& call, Prepared& prepared, u32 pass);

}  // namespace quire::runtime
