#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>

#include <quire/element.hpp>

#include "support/numbers.hpp"

namespace quire {

/// For memory of this process.
inline std::span<std::byte> bytes_of(const HostArray& memory) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): an address is a number, since it may be JavaScript's
  return {reinterpret_cast<std::byte*>(memory.address), narrow<std::size_t>(memory.bytes)};
}

[[noreturn]] inline void refuse_host_memory(u64 bytes) {
  fail(Error::Kind::memory, "out of host memory for a copy of {}", readable_bytes(bytes));
}

/// Zeros that cost nothing until they are touched.
inline HostArray zeroed_memory(u64 bytes) {
  const std::shared_ptr<void> memory(
      bytes < SIZE_MAX ? std::calloc(static_cast<std::size_t>(bytes + 1), 1) : nullptr, std::free);
  if (!memory) refuse_host_memory(bytes);
  return {reinterpret_cast<std::uintptr_t>(memory.get()), bytes, {}, memory};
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
