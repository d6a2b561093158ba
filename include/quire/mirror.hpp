#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>

#include <quire/array.hpp>

namespace quire {

struct MirrorOptions {
  /// Changes are tracked, and sent, in blocks of this many elements: a power of two.
  std::uint32_t block_elements = 1;
};

namespace detail {
struct MirrorState;
}

/// A Mirror whose element type is known at run time.
class QUIRE_API AnyMirror {
 public:
  AnyMirror(const Device& device, Element element, std::uint64_t count, MirrorOptions options = {});

  [[nodiscard]] std::uint64_t size() const;
  /// New elements are zero.
  void resize(std::uint64_t count);

  /// The bytes of `count` elements. `edit` marks them as changed.
  [[nodiscard]] std::span<const std::byte> peek(std::uint64_t first, std::uint64_t count) const;
  [[nodiscard]] std::span<std::byte> edit(std::uint64_t first, std::uint64_t count);

  /// Makes the device's array as long as the mirror, and sends what has changed. Until it is done,
  /// the mirror must not be changed.
  void flush() { flush_async().get(); }
  Future<> flush_async();

  [[nodiscard]] const AnyArray& array() const { return array_; }

 private:
  AnyArray array_;
  std::shared_ptr<detail::MirrorState> state_;
};

/// A host copy of a device array that remembers what was changed.
///
/// `get` and `set` are lock-free, and many threads may call them at once for different elements.
/// Nothing else may overlap them. The array is for kernels to read: a flush may resend any element.
template <Plain T>
class Mirror : public AnyMirror {
 public:
  explicit Mirror(const Device& device, std::uint64_t count = 0, MirrorOptions options = {})
      : AnyMirror(device, element_of<T>, count, options) {}

  [[nodiscard]] T get(std::uint64_t index) const {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), peek(index, 1).data(), sizeof(T));
    return std::bit_cast<T>(bytes);
  }

  void set(std::uint64_t index, const T& value) {
    std::memcpy(edit(index, 1).data(), &value, sizeof(T));
  }

  void append(const HostRangeOf<T> auto& values) {
    const std::span bytes = std::as_bytes(std::span(values));
    const std::uint64_t first = size();
    resize(first + std::ranges::size(values));
    std::ranges::copy(bytes, edit(first, size() - first).begin());
  }
  void push_back(const T& value) { append(std::span(&value, 1)); }

  [[nodiscard]] Array<T> array() const { return Array<T>(AnyMirror::array()); }
};

}  // namespace quire
