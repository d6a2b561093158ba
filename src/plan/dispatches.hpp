// Cuts a job's grid into dispatches.
//
// There are two shapes. The general one tests every index, and binds as many pages of each array as
// one workgroup can straddle, or all of them if it is indexed freely. Large jobs use the interior
// one wherever they can: there each windowed array has one page, and no test.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "plan/placement.hpp"

namespace quire::plan {

struct Dispatch {
  bool interior = false;
  std::array<u32, 3> blocks{};
  /// For each resource, the first of its pages that is bound.
  std::vector<u32> first_pages;
  /// The words of the shader's uniform.
  std::vector<u32> parameters;
};

struct Plan {
  rewrite::Shape general;
  rewrite::Shape interior;
  std::vector<Dispatch> dispatches;

  [[nodiscard]] const rewrite::Shape& shape(const Dispatch& dispatch) const {
    return dispatch.interior ? interior : general;
  }
};

/// Workgroups along x, half open.
struct GroupRange {
  u64 first = 0;
  u64 end = u32_max;
};

/// Throws if the device has too few bindings.
Plan plan_dispatches(const Program& program, const Job& job, const std::vector<Home>& homes,
                     std::span<const Paging> pagings, const Capabilities& device,
                     GroupRange range = {});

/// The plan before any memory is allocated.
Plan expected_plan(const Program& program, const Job& job, const Placement& placement,
                   const Capabilities& device);

/// Throws if the device has too few bindings for `shape`. `why` explains an array's pages.
void check_slots(const Program& program, const rewrite::Shape& shape, const Capabilities& device,
                 const std::function<std::string(u32)>& why);

/// The plan and its reasons, for people to read.
std::string explain(const Program& program, const Job& job, const Placement& placement,
                    const Capabilities& device);

}  // namespace quire::plan
