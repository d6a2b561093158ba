// What analysis has proved about an entry point. The plan may rely on all of it.
#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <vector>

#include "analysis/ranges/ranges.hpp"

namespace quire::analysis {

using ResourceSet = std::bitset<ir::limit::resources>;

/// The values `per_group * workgroup_id.x + per_thread * local_invocation_id.x + c`, modulo 2^32,
/// for c from `low` to `high`.
struct Linear {
  i64 per_group = 0;
  i64 per_thread = 0;
  i64 low = 0;
  i64 high = 0;

  /// The same values or more, without a term for the thread. `width` is the workgroup's on x.
  [[nodiscard]] Linear by_group(u32 width) const;
  /// Before they wrap round, for a form that does not fall.
  [[nodiscard]] Interval over(const Box& box, u32 width) const;
};

/// A form that covers both, if they move alike from one workgroup to the next.
std::optional<Linear> hull(const Linear& a, const Linear& b, u32 width);

struct ResourceFacts {
  /// Whether any element of a runtime-sized array is used, and whether its length is.
  bool indexed = false;
  bool measured = false;
  /// Covers every index, if one form does. It does not fall from one workgroup to the next.
  std::optional<Linear> linear;
  bool read = false;
  bool written = false;
  bool atomic = false;
  bool used_in_loop = false;
  /// The resources that an invocation may have written by the time it reads this one.
  ResourceSet written_before_read;
};

/// A comparison of an index with an array's length, which `Shape::interior` takes as passed.
struct LengthTest {
  u32 resource;
  Linear index;
  /// The comparison's id, and its result when the index is in range.
  u32 instruction;
  bool result_in_range;
};

/// An atomic operation on a resource.
struct Atomic {
  u32 resource;
  ir::Op op;
  ir::Scalar scalar;
  ir::Span span;
  /// It is at this byte, plus a multiple of each stride below its count, which is 2^32 - 1 for a
  /// runtime-sized array. The longest stride comes first.
  u64 offset = 0;
  std::vector<std::pair<u64, u64>> axes{};
  bool is_in_element = false;
  bool is_result_used = false;
};

/// For an addition that is to no element of a runtime-sized array.
inline constexpr u32 no_resource = u32_max;

struct Facts {
  std::vector<ResourceFacts> resources;
  /// Each texture that is sampled with a sampler, by their places among the handles.
  std::set<std::pair<u32, u32>> samplings;
  Ranges ranges;
  std::vector<LengthTest> length_tests;
  /// The atomic additions that an invocation makes for itself, guarded by their amount too. They
  /// serve only for a warning, so some may be missing.
  Ranges additions;
  /// The conditions on the accesses of resources that are `linear`, also for a warning.
  Ranges linear_guards;
  /// A browser's build leaves these out.
  std::vector<Atomic> atomics;
  /// The members that it reads, though they are named as padding: "Params.pad0".
  std::vector<std::string> padding_read;
  /// Whether it has a barrier, workgroup memory or a subgroup operation.
  bool cooperates = false;
  bool has_private_state = false;
  /// Whether its code is short, and whether it is so even with every turn of its loops written out.
  bool small = false;
  bool brief = false;
  /// Whether it loads in a loop that has no counter, as in a search or a walk along links.
  bool searches = false;
  /// How deep its branches may nest in a driver's hands.
  u32 branch_depth = 0;
  bool uses_global_id = false;
};

/// Each pointer must start from its variable, or from a parameter for a whole local variable.
Facts analyze(const ir::Module& module);

}  // namespace quire::analysis
