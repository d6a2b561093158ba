// An array's pages. All but the last are full size.
#pragma once

#include <vector>

#include "runtime/pool.hpp"
#include "runtime/staging.hpp"

namespace quire::runtime {

struct Runtime;

class Storage {
 public:
  enum class Growth : std::uint8_t { exact, with_room };

  Storage(u64 stride, const Capabilities& device);

  [[nodiscard]] u64 bytes() const { return bytes_; }
  [[nodiscard]] u64 page_bytes() const { return page_bytes_; }
  [[nodiscard]] u64 capacity_bytes() const;
  /// Tells this storage, with the pages that it has now, from any other at any time.
  [[nodiscard]] u64 identity() const { return identity_; }

  [[nodiscard]] Region region(u64 offset, u64 bytes) const;
  /// Whole pages, from the one that holds `offset`.
  [[nodiscard]] std::vector<Slice> pages(u64 offset, u32 count) const;

  /// Leaves the storage as it was if it throws.
  Task<> reserve(Runtime& runtime, u64 bytes, Growth growth);
  /// Within the capacity. New bytes are undefined.
  void set_bytes(u64 bytes) { bytes_ = bytes; }
  Task<> shrink_to_fit(Runtime& runtime);

 private:
  /// Replaces the pages after the first `kept`, for `capacity` bytes in all.
  Task<bool> try_repage(Runtime& runtime, std::size_t kept, u64 page_bytes, u64 capacity);

  u64 stride_;
  u64 page_bytes_;
  u64 bytes_ = 0;
  u64 identity_;
  std::vector<Page> pages_;
};

}  // namespace quire::runtime
