#include "plan/pages.hpp"

#include <algorithm>
#include <bit>

#include "support/capabilities.hpp"

namespace quire::plan {

u64 page_bytes_for(u64 stride, u64 most) {
  const u64 bytes = std::bit_floor(most / stride) * stride;
  // Buffers are copied and bound in whole words.
  if (bytes == 0 || bytes % 4 != 0) {
    fail("a page of at most {} bytes is too small for elements of {} bytes", most, stride);
  }
  return bytes;
}

u64 buffer_bytes_for(u64 bytes) {
  constexpr u64 step = 64 * kibibyte;
  return bytes > step ? round_up(bytes, step) : std::bit_ceil(std::max(bytes, binding_alignment));
}

Paging paging_of(u64 address, u64 length, u64 stride, u64 page_bytes) {
  const u64 skipped = address % page_bytes;
  return {.pages = narrow<u32>(std::max<u64>(divide_up(skipped + length * stride, page_bytes), 1)),
          .shift = static_cast<u32>(std::countr_zero(page_bytes / stride)),
          .offset = static_cast<i64>(skipped / stride)};
}

}  // namespace quire::plan
