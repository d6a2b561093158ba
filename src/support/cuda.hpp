// What passes between quire and the libraries that use CUDA on the same GPU. It is for the Python
// package, and a browser's build lacks it.
//
// A call that copies a tensor, or that uses an array while it is shared, comes after all the work
// that CUDA's streams have been given, and before all that they are given once it is ready.
#pragma once

#include <optional>

#include <quire/device.hpp>

#include "support/repacking.hpp"

namespace quire::cuda {

/// The one that is likely to be used next, or 0. To name it only saves time.
using Stream = u64;

/// CUDA's number for the GPU. It loads the driver, or throws the reason that the two cannot work
/// together.
QUIRE_API int ordinal_of(const Device& device);

/// Whether its items are in row-major order, with no gaps.
inline bool is_contiguous(const Strided& tensor) {
  u64 bytes = tensor.item_bytes;
  for (auto axis = tensor.axes.rbegin(); axis != tensor.axes.rend(); ++axis) {
    if (axis->count != 1 && std::cmp_not_equal(axis->stride, bytes)) return false;
    bytes *= axis->count;
  }
  return true;
}

/// These two are the tests that a job makes of host arrays.
QUIRE_API bool overlap(const Strided& a, const Strided& b);
QUIRE_API bool overlaps_itself(const Strided& tensor);

enum class Direction : std::uint8_t { from_tensor, to_tensor };

/// The array takes the tensor's size and items. Once either call is ready or has been stopped, the
/// tensor may go back to its allocator.
QUIRE_API Future<> copy_in(const AnyArray& array, const Strided& tensor, Stream next);
QUIRE_API Future<> copy_out(const AnyArray& array, const Strided& tensor, Stream next);

/// Where CUDA sees an array. It keeps the array there, and the device open. Any thread may drop it,
/// though CUDA still has work for that memory.
struct Share {
  AnyArray array;
  u64 address = 0;
  u64 bytes = 0;
};

/// An array that lies in several allocations is first moved to one.
QUIRE_API Future<std::shared_ptr<const Share>> share(const AnyArray& array, Stream next);

/// The bytes of the device's own array that are at this place of CUDA's, if they are shared.
QUIRE_API std::optional<AnyArray> shared_at(const Device& device, u64 address, u64 bytes);
/// The parts of `array` that are shared, as CUDA's addresses.
QUIRE_API std::vector<Strided> shared_parts(const AnyArray& array);

}  // namespace quire::cuda
