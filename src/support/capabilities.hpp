// What a device can do, in the terms that compiling, planning and the backends share.
#pragma once

#include <array>

#include "support/numbers.hpp"

namespace quire {

/// The compiler that generated WGSL is for.
enum class Dialect : std::uint8_t { naga, tint };

/// An immediate is a uniform at an offset that each dispatch gives.
enum class SlotKind : std::uint8_t { immediate, uniform, read, read_write };

/// The defaults are those of WebGPU.
struct Capabilities {
  struct Features {
    bool f16 = false;
    bool f64 = false;
    bool i64 = false;
    bool subgroups = false;
  };

  Dialect dialect = Dialect::naga;
  Features features{};

  std::array<u32, 3> workgroup_size{256, 256, 64};
  u32 workgroup_invocations = 256;
  u32 workgroup_bytes = 16384;
  u32 workgroups = 65535;

  u32 bindings = 1000;
  u32 storage_buffers = 8;
  u32 uniform_buffers = 12;
  u32 immediates = 8;
  u64 storage_bytes = 128 * mebibyte;
  u64 uniform_bytes = 64 * kibibyte;
  u64 page_bytes = 128 * mebibyte;

  /// About as many threads as the device runs at once. A smaller job has none to spare for merging.
  u64 resident_threads = u64{1} << 18;
  /// Branches that nest deeper may be taken wrongly. 0 where the driver has no such fault.
  u32 branch_depth = 0;
};

inline constexpr u64 cpu_resident_threads = 1024;

/// Satisfies every device's rule for the offset of a binding.
inline constexpr u64 binding_alignment = 256;

}  // namespace quire
