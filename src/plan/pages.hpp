// How arrays are laid out in pages.
#pragma once

#include "passes/shape.hpp"

namespace quire::plan {

/// The bytes of the largest power-of-two number of elements within `most`.
u64 page_bytes_for(u64 stride, u64 most);

/// The size of buffer to hold `bytes`, rounded up so that buffers can be reused.
u64 buffer_bytes_for(u64 bytes);

/// Where a runtime-sized array's elements are, in the pages that it covers.
struct Paging {
  u32 pages = 1;
  /// A page holds 2^shift elements. It does not matter if there is one page.
  u32 shift = 0;
  /// The position of element 0 in the first page.
  i64 offset = 0;
  /// Of a streamed array, the most that a window has.
  u32 runs = 0;
  bool split_header = false;
  /// With page tables, all of its pages count as one, and this tells the rest.
  passes::Addressing addressing{};
};

/// For `length` elements that begin `address` bytes into an array with such pages.
Paging paging_of(u64 address, u64 length, u64 stride, u64 page_bytes);

}  // namespace quire::plan
