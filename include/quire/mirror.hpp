#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <quire/array.hpp>

namespace quire {

struct MirrorOptions {
  /// Changes are tracked, and sent, in blocks of this many elements: a power of two.
  std::uint32_t block_elements = 1;
};

class AnyMirror;

// For the packages in other languages.
namespace detail {

struct MirrorState;

/// The first half of a flush, which edits must not overlap. The result starts the second.
QUIRE_API std::function<Future<>()> take_changes(AnyMirror& mirror);

/// A bit of `changed` stands for 2^`block_shift` elements, and one of `summary` for 64 such bits.
struct QUIRE_API MirrorMemory {
  /// It serves until the mirror is resized, or a flush leaves it lent.
  static MirrorMemory of(AnyMirror& mirror);
  static bool is_lent(const AnyMirror& mirror);

  std::span<std::byte> elements;
  std::span<std::uint64_t> changed;
  std::span<std::uint64_t> summary;
  std::uint32_t block_shift = 0;
};

}  // namespace detail

/// A Mirror whose element type is known at run time.
class QUIRE_API AnyMirror {
 public:
  AnyMirror(const Device& device, Element element, std::uint64_t count, MirrorOptions options = {});

  [[nodiscard]] std::uint64_t size() const;
  /// New elements are zero.
  void resize(std::uint64_t count);

  /// The bytes of `count` elements. `edit` marks them as changed, until the next flush.
  [[nodiscard]] std::span<const std::byte> peek(std::uint64_t first, std::uint64_t count) const;
  [[nodiscard]] std::span<std::byte> edit(std::uint64_t first, std::uint64_t count);

  /// Makes the device's array as long as the mirror, and sends what has changed. Once
  /// `flush_async` has returned the mirror may be changed again, for the next flush to send.
  void flush() { flush_async().get(); }
  Future<> flush_async();

  [[nodiscard]] const AnyArray& array() const { return array_; }

 private:
  friend QUIRE_API std::function<Future<>()> detail::take_changes(AnyMirror& mirror);
  friend struct detail::MirrorMemory;

  AnyArray array_;
  std::shared_ptr<detail::MirrorState> state_;
};

/// A host copy of a device array that remembers what was changed.
///
/// Many threads may get, set, read and write different elements at once, and need no lock for it.
/// No other call may overlap those. The array is for kernels to read: a flush may resend any
/// element.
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

  [[nodiscard]] std::vector<T> read(std::uint64_t first, std::uint64_t count) const {
    const std::span bytes = peek(first, count);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
    return values;
  }

  void write(std::uint64_t first, const HostRangeOf<T> auto& values) {
    std::ranges::copy(std::as_bytes(std::span(values)),
                      edit(first, std::ranges::size(values)).begin());
  }

  void append(const HostRangeOf<T> auto& values) {
    const std::uint64_t first = size();
    resize(first + std::ranges::size(values));
    write(first, values);
  }
  void push_back(const T& value) { append(std::span(&value, 1)); }

  [[nodiscard]] Array<T> array() const { return Array<T>(AnyMirror::array()); }
};

}  // namespace quire
