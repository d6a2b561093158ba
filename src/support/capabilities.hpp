// What a device can do, in the terms that compiling, planning and the backends share.
#pragma once

#include <algorithm>
#include <array>

#include <quire/kernel.hpp>

#include "support/shader.hpp"

namespace quire {

/// What a generated shader is: WGSL for one of two compilers, or SPIR-V, which reaches all of its
/// memory by address.
enum class Dialect : std::uint8_t { naga, tint, spirv };

/// The defaults are those of WebGPU.
struct Capabilities {
  struct Features {
    bool f16 = false;
    bool f64 = false;
    bool i64 = false;
    bool subgroups = false;
    bool atomic64 = false;
  };

  /// What SPIR-V may ask of floats. It makes a kernel faster or stricter, and refuses none.
  struct Floats {
    /// Of `atomic<f32>`, in storage and in workgroup memory. The first brings load, store and
    /// exchange.
    bool atomic_add = false;
    bool atomic_min_max = false;
    /// Signed zeros, infinities and NaN can be kept: in f16, f32 and f64.
    std::array<bool, 3> keep_special{};
    /// SPV_KHR_float_controls2.
    bool fast_math_modes = false;
  };

  struct Textures {
    /// What each format may be used for, by its index.
    std::array<Uses, format_count> uses{};
    /// The longest side, with one, two and three axes.
    std::array<u32, 3> size{8192, 8192, 2048};
    u32 layers = 256;
    /// In one kernel.
    u32 sampled = 16;
    u32 storage = 4;
    u32 samplers = 16;
    bool cube_arrays = true;
    /// Rows start at multiples of this in a buffer that texels are copied to or from.
    u32 row_alignment = 256;
    bool start_as_zeros = true;
  };

  Dialect dialect = Dialect::naga;
  Features features{};
  Floats floats{};
  Textures textures{};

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

  /// Whether one slot can reach any number of pages, from any byte, through a table of addresses.
  bool page_tables = false;
  /// The most that several pages may take as one allocation. 0 where each must have its own.
  u64 allocation_bytes = 0;
  /// The largest block of a shader's slots that can be pushed.
  u32 push_bytes = 0;
  /// The host memory that a job may have a kernel use directly, in place of copies.
  u64 shared_bytes = 0;
  /// The same, for arrays that the device has no room for.
  u64 spill_bytes = 0;

  /// About as many threads as the device runs at once. A smaller job has none to spare for merging.
  u64 resident_threads = u64{1} << 18;
  /// How late the news of finished work may come, so that no wait is known to have been shorter.
  Seconds news_delay{};
  /// Branches that nest deeper may be taken wrongly. 0 where the driver has no such fault.
  u32 branch_depth = 0;
  /// Whether a load that is the same for all threads is made even once they have left its loop.
  bool loads_after_break = false;
  /// Whether `round`, `trunc` and `modf` of an f64 may be wrong.
  bool misrounds_doubles = false;
  /// Whether an `fma` rounds its product if the driver knows both factors.
  bool rounds_known_products = false;

  /// A browser's build can tell that it never does, and leaves out the code for it.
  [[nodiscard]] constexpr bool takes_spirv() const {
#ifdef __EMSCRIPTEN__
    return false;
#else
    return dialect == Dialect::spirv;
#endif
  }
};

/// In a workgroup, on any device.
inline constexpr u32 least_invocations = 128;
inline constexpr u64 cpu_resident_threads = 1024;

/// Those that every backend meets, by the adapter's name.
constexpr void note_driver_faults(std::string_view adapter, Capabilities& device) {
  if (!adapter.starts_with("llvmpipe")) return;
  // Its stack of conditions has 80 places, and the shader around a kernel takes a few.
  device.branch_depth = 70;
  device.misrounds_doubles = true;
  device.rounds_known_products = true;
}

/// Storage and uniform buffers share Metal's slots, though wgpu reports all of them for each kind.
constexpr void divide_metal_slots(Capabilities& device) {
  // One more holds the lengths of arrays.
  constexpr u32 slots = 30;
  device.uniform_buffers = std::min(device.uniform_buffers, Capabilities{}.uniform_buffers);
  device.storage_buffers = std::min(device.storage_buffers, slots - device.uniform_buffers);
}

/// Satisfies every device's rule for the offset of a binding.
inline constexpr u64 binding_alignment = 256;

}  // namespace quire
