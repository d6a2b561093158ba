// One job in parts that run apart, each on a copy of what it reaches, as Dask's workers do.
#pragma once

#include <quire/kernel.hpp>

#include "support/numbers.hpp"

namespace quire::parts {

/// Bytes in the WGSL layout, half open.
using Stretch = std::pair<u64, u64>;
/// The first on each axis, and the ends.
using Workgroups = std::array<std::array<u64, 3>, 2>;

struct Part {
  Workgroups workgroups;
  /// By resource, in order.
  std::map<std::string, std::vector<Stretch>> reach;
};

/// For some arrays, the bytes at which their chunks start.
using Chunks = std::map<std::string, std::vector<u64>>;

/// About one part for each chunk. It reads no array, and throws if each part would need all of one
/// that has several chunks, or would have to see another part's atomics.
QUIRE_API Future<std::vector<Part>> divide(const Kernel& kernel,
                                           const std::vector<Binding>& bindings,
                                           const RunOptions& options, const Chunks& chunks);

/// Ids and lengths are the whole job's. Where it can, it moves only what the workgroups reach.
QUIRE_API Future<> run(const Kernel& kernel, const std::vector<Binding>& bindings,
                       const RunOptions& options, const Workgroups& workgroups);

/// Adds to `ours` the changes that another part made to `base`, and left in `theirs`, which it
/// must be as long as. All three are a resource's bytes from `offset` on, and cut no scalar.
QUIRE_API void merge(const Kernel& kernel, const Resource& resource, u64 offset,
                     std::span<const std::byte> base, std::span<std::byte> ours,
                     std::span<const std::byte> theirs);

/// Says what only a larger grid would reach, or is empty. It reads no array.
QUIRE_API std::string missed_by_grid(const Kernel& kernel, const std::vector<Binding>& bindings,
                                     const RunOptions& options);

}  // namespace quire::parts
