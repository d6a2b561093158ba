// Transfers of a host array that is not in the WGSL layout, which convert it a piece at a time.
// Offsets are in that layout.
#pragma once

#include "runtime/runtime.hpp"
#include "support/repacking.hpp"

namespace quire::runtime {

/// Fills `packed`, which must be zeros, once no download is still to change the array.
Task<> pack(Runtime& runtime, const detail::Repacking& array, u64 offset, HostArray packed);
/// Waits for every download first, which may be to either of them.
Task<> unpack(Runtime& runtime, const detail::Repacking& array, u64 offset, HostArray packed);

Task<> upload_converted(Runtime& runtime, Region to, const detail::Repacking& from, u64 offset);
Task<> download_converted(Runtime& runtime, Region from, const detail::Repacking& to, u64 offset);
Task<> zero_converted(Runtime& runtime, const detail::Repacking& array, u64 offset, u64 bytes);

}  // namespace quire::runtime
