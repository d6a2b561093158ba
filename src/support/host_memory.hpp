#pragma once

#include <algorithm>
#include <span>

#include <quire/element.hpp>

#include "support/numbers.hpp"

namespace quire {

/// For memory of this process.
inline std::span<std::byte> bytes_of(const HostArray& memory) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address is a number, since it may be JavaScript's
  return {reinterpret_cast<std::byte*>(memory.address), narrow<std::size_t>(memory.bytes)};
}

inline bool overlap(const HostArray& a, const HostArray& b) {
  return a.space == b.space &&
         std::max(a.address, b.address) < std::min(a.address + a.bytes, b.address + b.bytes);
}

inline HostArray part_of(const HostArray& memory, u64 offset, u64 bytes) {
  HostArray part = memory;
  part.address += offset;
  part.bytes = bytes;
  return part;
}

}  // namespace quire
