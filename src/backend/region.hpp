#pragma once

#include <vector>

#include "backend/buffer.hpp"

namespace quire::backend {

/// Bytes on the device, in order.
class Region {
 public:
  Region() = default;
  explicit Region(Slice only) { append(only); }

  void append(Slice slice) {
    ends_.push_back(bytes() + slice.bytes);
    slices_.push_back(slice);
  }

  [[nodiscard]] u64 bytes() const { return ends_.empty() ? 0 : ends_.back(); }
  [[nodiscard]] const Slice& front() const { return slices_.front(); }
  [[nodiscard]] auto begin() const { return slices_.begin(); }
  [[nodiscard]] auto end() const { return slices_.end(); }

  /// Cut off at the end. Its cost does not grow with the slices that it leaves out.
  [[nodiscard]] Region part(u64 offset, u64 bytes) const;

 private:
  std::vector<Slice> slices_;
  std::vector<u64> ends_;
};

}  // namespace quire::backend
