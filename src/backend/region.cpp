#include "backend/region.hpp"

#include <algorithm>

namespace quire::backend {

Region Region::part(u64 offset, u64 bytes) const {
  Region part;
  auto i = static_cast<std::size_t>(std::ranges::upper_bound(ends_, offset) - ends_.begin());
  for (; i < slices_.size() && part.bytes() < bytes; ++i) {
    const Slice& slice = slices_[i];
    const u64 rest = ends_[i] - (offset + part.bytes());
    const u64 taken = std::min(rest, bytes - part.bytes());
    if (taken > 0) {
      part.append({slice.buffer, slice.offset + slice.bytes - rest, taken,
                   slice.open_end && taken == rest});
    }
  }
  return part;
}

}  // namespace quire::backend
