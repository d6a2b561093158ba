#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <quire/element.hpp>
#include <quire/future.hpp>

namespace quire {

class Device;

namespace detail {

struct ArrayState;

/// The bytes of an array that a handle sees. Without a size, it sees them to the end.
struct Window {
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> bytes;
};

/// A count as the host's size_t, which is 32 bits wide in a browser.
QUIRE_API std::size_t host_size(std::uint64_t count);

}  // namespace detail

/// Where some of an array's elements are, for an application that has the same device.
template <class Buffer>
struct Page {
  Buffer buffer{};
  /// In bytes, of element `first` in the buffer.
  std::uint64_t offset = 0;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// An array on the device whose element type is known at run time. Array<T> documents its calls.
class QUIRE_API AnyArray {
 public:
  /// An empty array.
  AnyArray(const Device& device, Element element);

  [[nodiscard]] Device device() const;
  [[nodiscard]] Element element() const { return element_; }
  /// The number of elements once the calls made so far have succeeded.
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::uint64_t capacity() const;
  /// The number of device buffers that hold the elements.
  [[nodiscard]] std::uint64_t page_count() const;
  /// Changes whenever a call has moved the elements to other pages, or changed their number.
  [[nodiscard]] std::uint64_t generation() const;

  [[nodiscard]] AnyArray view(Element element) const;
  [[nodiscard]] AnyArray slice(std::uint64_t first, std::uint64_t count) const;

  /// New elements are zero. Full pages never move, and a failure leaves the array as it was.
  void resize(std::uint64_t count) const { resize_async(count).get(); }
  Future<> resize_async(std::uint64_t count) const;

  void reserve(std::uint64_t count) const { reserve_async(count).get(); }
  Future<> reserve_async(std::uint64_t count) const;
  void shrink_to_fit() const { shrink_to_fit_async().get(); }
  Future<> shrink_to_fit_async() const;

  /// Copies all of `source`, which has the same size and element type. The two may overlap.
  void copy_from(const AnyArray& source) const { copy_from_async(source).get(); }
  Future<> copy_from_async(const AnyArray& source) const;

  Future<> read_async(std::uint64_t first, HostArray into) const;
  Future<> write_async(std::uint64_t first, HostArray values) const;
  Future<> append_async(HostArray values) const;
  Future<> fill_async(HostArray value) const;
  Future<> scatter_async(HostArray indices, HostArray values) const;

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::ArrayState> state_;
  detail::Window window_;
  Element element_;
};

/// Up to 2^32 - 1 elements on the device. A copy of the handle is the same array.
template <Plain T>
class Array : public AnyArray {
 public:
  /// An empty array.
  explicit Array(const Device& device) : AnyArray(device, element_of<T>) {}
  /// The bytes of `array`, seen as elements of type T.
  explicit Array(const AnyArray& array) : AnyArray(array.view(element_of<T>)) {}

  /// The same memory as another type. Its size in bytes must divide.
  template <Plain U>
  [[nodiscard]] Array<U> view() const {
    return Array<U>(static_cast<const AnyArray&>(*this));
  }

  /// The same memory, from `first` on. A slice cannot be resized.
  [[nodiscard]] Array slice(std::uint64_t first, std::uint64_t count) const {
    return Array(AnyArray::slice(first, count));
  }

  [[nodiscard]] std::vector<T> read() const { return read_async().get(); }
  Future<std::vector<T>> read_async() const {
    const auto values = std::make_shared<std::vector<T>>(detail::host_size(size()));
    return AnyArray::read_async(0, HostArray::of(*values, values)).transform([values] {
      return std::move(*values);
    });
  }

  /// Fills `into` with the elements from `first` on.
  template <WritableHostRange R>
    requires HostRangeOf<R, T>
  void read(std::uint64_t first, R&& into) const {
    read_async(first, into).get();
  }
  template <WritableHostRange R>
    requires HostRangeOf<R, T>
  Future<> read_async(std::uint64_t first, R&& into) const {
    return AnyArray::read_async(first, HostArray::of(into));
  }

  void write(std::uint64_t first, const HostRangeOf<T> auto& values) const {
    write_async(first, values).get();
  }
  Future<> write_async(std::uint64_t first, const HostRangeOf<T> auto& values) const {
    return AnyArray::write_async(first, HostArray::of(values));
  }

  void append(const HostRangeOf<T> auto& values) const { append_async(values).get(); }
  Future<> append_async(const HostRangeOf<T> auto& values) const {
    return AnyArray::append_async(HostArray::of(values));
  }

  void fill(const T& value) const { fill_async(value).get(); }
  Future<> fill_async(const T& value) const {
    return AnyArray::fill_async(HostArray::copy_of(value));
  }

  /// Sets the element at each index, of any integer type. The last of a repeated index wins, and
  /// an index out of range is refused before anything is written.
  void scatter(const HostRange auto& indices, const HostRangeOf<T> auto& values) const {
    scatter_async(indices, values).get();
  }
  Future<> scatter_async(const HostRange auto& indices, const HostRangeOf<T> auto& values) const {
    return AnyArray::scatter_async(HostArray::of(indices), HostArray::of(values));
  }
};

}  // namespace quire
