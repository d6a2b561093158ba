// Cuts a job's grid into dispatches that give the right answer, whatever the tuning.
//
// There are two shapes. The general one tests every index, and binds as many pages of each array as
// one workgroup can straddle, or all of them if it is indexed freely. The interior
// one serves where it is proved enough: there each windowed array has one page, and no test.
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
  /// The fraction of the grid that it and those before it cover.
  double reached = 1;
};

struct Cut {
  passes::Shape general;
  passes::Shape interior;
  std::vector<Dispatch> dispatches;

  [[nodiscard]] const passes::Shape& shape(const Dispatch& dispatch) const {
    return dispatch.interior ? interior : general;
  }
};

/// Workgroups along x, half open.
struct GroupRange {
  u64 first = 0;
  u64 end = u32_max;
};

/// Throws if the device has too few bindings.
Cut cut_grid(const Program& program, const Job& job, const std::vector<Home>& homes,
             std::span<const Paging> pagings, const Capabilities& device, const Tuning& tuning,
             GroupRange range = {});

/// Throws if one pass may not have so many.
void check_dispatch_count(const Job& job, u64 count);

/// Throws if the device has too few bindings for `shape`. `why` explains an array's pages.
void check_slots(const Program& program, const passes::Shape& shape, const Capabilities& device,
                 const std::function<std::string(u32)>& why);

}  // namespace quire::plan
