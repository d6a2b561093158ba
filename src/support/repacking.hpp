// Host arrays that are not in the WGSL layout. The front ends make these, and the runtime uses
// them.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include <quire/binding.hpp>

#include "support/numbers.hpp"

namespace quire {

/// The bytes of this process's memory that an n-dimensional array takes.
struct Strided {
  struct Axis {
    u64 count = 0;
    i64 stride = 0;

    bool operator==(const Axis&) const = default;
  };

  /// Of the first item.
  u64 address = 0;
  u64 item_bytes = 0;
  std::vector<Axis> axes{};
  /// Equal for two arrays whose items are of one type.
  u64 item_type = 0;
  /// Whether its records leave out padding that the kernel can write.
  bool lacks_members = false;
  /// As a HostArray's. An array that is not in memory at all has one to itself.
  u32 space = 0;

  bool operator==(const Strided&) const = default;

  /// From its lowest byte to its highest.
  [[nodiscard]] HostArray extent() const {
    HostArray all{.address = address, .bytes = item_bytes, .space = space};
    for (const Axis& axis : axes) {
      if (axis.count == 0) return {address, 0};
      const u64 span = (axis.count - 1) * static_cast<u64>(std::max(axis.stride, -axis.stride));
      all.address -= axis.stride < 0 ? span : 0;
      all.bytes += span;
    }
    return all;
  }
};

/// A larger array is converted as it is moved, so much at a time, and has no copy in memory.
inline constexpr u64 converted_piece_bytes = 4 * mebibyte;

/// Such an array, as the bytes that it would have in the WGSL layout. A job reads it when its turn
/// comes and has written it before the next call's, so calls take effect in order as on any memory.
class detail::Repacking {
 public:
  /// Null for work that is done. Otherwise another thread does it, and then sets this.
  using Errand = std::shared_ptr<const std::atomic<bool>>;

  explicit Repacking(Strided original) : original_(std::move(original)) {}
  Repacking(const Repacking&) = delete;
  Repacking& operator=(const Repacking&) = delete;
  virtual ~Repacking() = default;

  /// `binding` has host memory of the right size, at no address.
  static Binding bind(Binding binding, std::shared_ptr<Repacking> repacking) {
    binding.repacking_ = std::move(repacking);
    return binding;
  }

  [[nodiscard]] const Strided& original() const { return original_; }
  /// These take any part of those bytes that cuts no scalar. Padding is left as it is.
  [[nodiscard]] virtual Errand pack(u64 offset, const HostArray& packed) const = 0;
  [[nodiscard]] virtual Errand unpack(u64 offset, const HostArray& packed) const = 0;

 private:
  Strided original_;
};

}  // namespace quire
