// Reductions, scans, compaction and sorts, for arrays of any length. Reductions and scans also take
// host data, after the device that is to do the work.
//
// Floats are ordered -inf < ... < -0 < +0 < ... < +inf < NaN, with all NaNs equal. The min or max
// of an array with a NaN is NaN. Integer sums wrap.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <quire/array.hpp>
#include <quire/binding.hpp>
#include <quire/reflection.hpp>

namespace quire {

template <class T>
concept Word =
    std::same_as<T, std::uint32_t> || std::same_as<T, std::int32_t> || std::same_as<T, float>;

/// A Half, float, double or integer of 32 or 64 bits, or a std::array of them, whose components are
/// taken one by one.
template <class T>
concept Numeric = Plain<T> && element_of<T>.scalar >= Scalar::i32;

enum class Reduction : std::uint8_t { sum, min, max, argmin, argmax };
enum class Scan : std::uint8_t { inclusive, exclusive };

class Axis;

namespace detail {
/// The product of the lengths before the axis, its own, and the product of those after it.
std::array<std::uint64_t, 3> lines_of(const Axis& axis, std::uint64_t count);
}  // namespace detail

/// One axis of an array that has a shape, in row-major order: `Axis({height, width}, 0)` runs down
/// the columns. A negative one counts from the last.
class QUIRE_API Axis {
 public:
  /// All of the array.
  Axis() = default;
  Axis(std::span<const std::uint64_t> shape, int axis);
  Axis(std::initializer_list<std::uint64_t> shape, int axis) : Axis(std::span(shape), axis) {}

 private:
  friend QUIRE_API std::array<std::uint64_t, 3> detail::lines_of(const Axis& axis,
                                                                 std::uint64_t count);

  std::optional<std::array<std::uint64_t, 3>> lengths_;
};

// For element types that are known at run time.

/// Gives the bits of a result of 4 bytes. The min or max of an empty array is an error.
QUIRE_API Future<std::uint32_t> reduce_async(const AnyArray& values, Reduction reduction);
/// Prefix sums, in a new array.
QUIRE_API Future<AnyArray> scan_async(const AnyArray& values, Scan scan);
/// A new array of the values whose flag, a u32 or i32, is not zero.
QUIRE_API Future<AnyArray> compact_async(const AnyArray& values, const AnyArray& flags);
/// In place, ascending and stable.
QUIRE_API Future<> sort_async(const AnyArray& keys);
/// `values`, of any type, move with the keys.
QUIRE_API Future<> sort_by_key_async(const AnyArray& keys, const AnyArray& values);
/// The indices that would sort the keys, which are left alone.
QUIRE_API Future<Array<std::uint32_t>> argsort_async(const AnyArray& keys);

namespace detail {

/// Any reduction or scan. The calls below and the packages in other languages all come to this.
struct Fold {
  Reduction reduction = Reduction::sum;
  /// The user's WGSL, in place of `reduction`.
  std::optional<std::string_view> source{};
  std::optional<Scan> scan{};
  Axis axis{};
};

using Bytes = std::vector<std::byte>;

QUIRE_API Future<AnyArray> fold(const AnyArray& values, const Fold& fold);
QUIRE_API Future<Bytes> fold_to_host(const AnyArray& values, const Fold& fold);
QUIRE_API Future<Bytes> fold_to_host(const Device& device, const HostArray& values,
                                     const Fold& fold);
QUIRE_API Future<> scan_on_host(const Device& device, const HostArray& values, const HostArray& out,
                                const Fold& fold);
/// An array of the source's Element.
QUIRE_API Resource elements_of(const Device& device, std::string_view source);
/// A copy of single numbers, with one more after every three, or without every fourth.
QUIRE_API Future<AnyArray> with_triples(const AnyArray& numbers, bool padded);

template <class T>
Future<Array<T>> typed(const Future<AnyArray>& future) {
  return future.transform([](const AnyArray& array) { return Array<T>(array); });
}

template <class T>
Future<T> one(const Future<Bytes>& future) {
  return future.transform([](const Bytes& bytes) {
    std::array<std::byte, sizeof(T)> own{};
    std::memcpy(own.data(), bytes.data(), sizeof(T));
    return std::bit_cast<T>(own);
  });
}

template <class T>
Future<std::vector<T>> several(const Future<Bytes>& future) {
  return future.transform([](const Bytes& bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, std::as_writable_bytes(std::span(values)).begin());
    return values;
  });
}

template <class R>
using ValueOf = std::ranges::range_value_t<R>;

template <class R>
concept HostNumbers = HostRange<R> && Numeric<ValueOf<R>>;

template <class Out, class R>
concept OutputFor = WritableHostRange<Out> && HostRangeOf<Out, ValueOf<R>>;

/// An index for each component.
template <class T>
struct Indices : std::type_identity<std::uint32_t> {};
template <class T, std::size_t N>
struct Indices<std::array<T, N>> : std::type_identity<std::array<typename Indices<T>::type, N>> {};

template <class T>
using IndexOf = Indices<T>::type;

template <HostRange R>
Future<std::vector<ValueOf<R>>> scan_to_vector(const Device& device, R&& values, const Fold& fold) {
  const auto out = std::make_shared<std::vector<ValueOf<R>>>(std::ranges::size(values));
  return scan_on_host(device, lent_or_kept(std::forward<R>(values)), HostArray::of(*out, out), fold)
      .transform([out] { return std::move(*out); });
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names

// A reduction has these forms, each also as `name_async`:
//
//   T              name(array)             Array<T>        name(array, axis)
//   T              name(device, values)    std::vector<T>  name(device, values, axis)
#define QUIRE_REDUCTION(name, Result)                                                              \
  template <Numeric T>                                                                             \
  Future<Result<T>> name##_async(const Array<T>& values) {                                         \
    return detail::one<Result<T>>(detail::fold_to_host(values, {Reduction::name}));                \
  }                                                                                                \
  template <Numeric T>                                                                             \
  Future<Array<Result<T>>> name##_async(const Array<T>& values, Axis axis) {                       \
    return detail::typed<Result<T>>(                                                               \
        detail::fold(values, {.reduction = Reduction::name, .axis = axis}));                       \
  }                                                                                                \
  template <detail::HostNumbers R, class T = Result<detail::ValueOf<R>>>                           \
  Future<T> name##_async(const Device& device, R&& values) {                                       \
    return detail::one<T>(detail::fold_to_host(                                                    \
        device, detail::lent_or_kept(std::forward<R>(values)), {Reduction::name}));                \
  }                                                                                                \
  template <detail::HostNumbers R, class T = Result<detail::ValueOf<R>>>                           \
  Future<std::vector<T>> name##_async(const Device& device, R&& values, Axis axis) {               \
    return detail::several<T>(detail::fold_to_host(device,                                         \
                                                   detail::lent_or_kept(std::forward<R>(values)),  \
                                                   {.reduction = Reduction::name, .axis = axis})); \
  }                                                                                                \
  template <Numeric T>                                                                             \
  Result<T> name(const Array<T>& values) {                                                         \
    return name##_async(values).get();                                                             \
  }                                                                                                \
  template <Numeric T>                                                                             \
  Array<Result<T>> name(const Array<T>& values, Axis axis) {                                       \
    return name##_async(values, axis).get();                                                       \
  }                                                                                                \
  template <detail::HostNumbers R>                                                                 \
  auto name(const Device& device, const R& values) {                                               \
    return name##_async(device, values).get();                                                     \
  }                                                                                                \
  template <detail::HostNumbers R>                                                                 \
  auto name(const Device& device, const R& values, Axis axis) {                                    \
    return name##_async(device, values, axis).get();                                               \
  }

QUIRE_REDUCTION(sum, std::type_identity_t)
QUIRE_REDUCTION(min, std::type_identity_t)
QUIRE_REDUCTION(max, std::type_identity_t)
/// The first index of the min or the max, as a u32 for each component.
QUIRE_REDUCTION(argmin, detail::IndexOf)
QUIRE_REDUCTION(argmax, detail::IndexOf)
#undef QUIRE_REDUCTION

// Prefix sums have these, where `axis` may be left out and `out` may be `values` itself:
//
//   Array<T>        name(array, axis)
//   std::vector<T>  name(device, values, axis)
//   void            name(device, values, out, axis)
#define QUIRE_SCAN(name, kind)                                                                    \
  template <Numeric T>                                                                            \
  Future<Array<T>> name##_async(const Array<T>& values, Axis axis = {}) {                         \
    return detail::typed<T>(detail::fold(values, {.scan = kind, .axis = axis}));                  \
  }                                                                                               \
  template <detail::HostNumbers R>                                                                \
  auto name##_async(const Device& device, R&& values, Axis axis = {}) {                           \
    return detail::scan_to_vector(device, std::forward<R>(values), {.scan = kind, .axis = axis}); \
  }                                                                                               \
  template <detail::HostNumbers R, detail::OutputFor<R> Out>                                      \
  Future<> name##_async(const Device& device, R&& values, Out&& out, Axis axis = {}) {            \
    return detail::scan_on_host(device, detail::lent_or_kept(std::forward<R>(values)),            \
                                detail::lent_or_kept(std::forward<Out>(out)),                     \
                                {.scan = kind, .axis = axis});                                    \
  }                                                                                               \
  template <Numeric T>                                                                            \
  Array<T> name(const Array<T>& values, Axis axis = {}) {                                         \
    return name##_async(values, axis).get();                                                      \
  }                                                                                               \
  template <detail::HostNumbers R>                                                                \
  auto name(const Device& device, const R& values, Axis axis = {}) {                              \
    return name##_async(device, values, axis).get();                                              \
  }                                                                                               \
  template <detail::HostNumbers R, detail::OutputFor<R> Out>                                      \
  void name(const Device& device, const R& values, Out&& out, Axis axis = {}) {                   \
    name##_async(device, values, out, axis).get();                                                \
  }

QUIRE_SCAN(inclusive_scan, Scan::inclusive)
QUIRE_SCAN(exclusive_scan, Scan::exclusive)
#undef QUIRE_SCAN

// NOLINTEND(bugprone-macro-parentheses)

// The same with an operator of your own. `source` is WGSL that declares a type `Element`, laid out
// as T is, and an associative `fn combine(a: Element, b: Element) -> Element`, whose operands keep
// their order. An exclusive scan starts with its `const identity`.

template <Plain T>
Future<T> reduce_async(const Array<T>& values, std::string_view source) {
  return detail::one<T>(detail::fold_to_host(values, {.source = source}));
}
template <Plain T>
Future<Array<T>> reduce_async(const Array<T>& values, std::string_view source, Axis axis) {
  return detail::typed<T>(detail::fold(values, {.source = source, .axis = axis}));
}
template <HostRange R>
auto reduce_async(const Device& device, R&& values, std::string_view source) {
  return detail::one<detail::ValueOf<R>>(detail::fold_to_host(
      device, detail::lent_or_kept(std::forward<R>(values)), {.source = source}));
}
template <HostRange R>
auto reduce_async(const Device& device, R&& values, std::string_view source, Axis axis) {
  return detail::several<detail::ValueOf<R>>(detail::fold_to_host(
      device, detail::lent_or_kept(std::forward<R>(values)), {.source = source, .axis = axis}));
}

template <Plain T>
T reduce(const Array<T>& values, std::string_view source) {
  return reduce_async(values, source).get();
}
template <Plain T>
Array<T> reduce(const Array<T>& values, std::string_view source, Axis axis) {
  return reduce_async(values, source, axis).get();
}
template <HostRange R>
auto reduce(const Device& device, const R& values, std::string_view source) {
  return reduce_async(device, values, source).get();
}
template <HostRange R>
auto reduce(const Device& device, const R& values, std::string_view source, Axis axis) {
  return reduce_async(device, values, source, axis).get();
}

template <Plain T>
Future<Array<T>> scan_async(const Array<T>& values, std::string_view source,
                            Scan kind = Scan::inclusive, Axis axis = {}) {
  return detail::typed<T>(detail::fold(values, {.source = source, .scan = kind, .axis = axis}));
}
template <HostRange R>
auto scan_async(const Device& device, R&& values, std::string_view source,
                Scan kind = Scan::inclusive, Axis axis = {}) {
  return detail::scan_to_vector(device, std::forward<R>(values),
                                {.source = source, .scan = kind, .axis = axis});
}
template <HostRange R, detail::OutputFor<R> Out>
Future<> scan_async(const Device& device, R&& values, Out&& out, std::string_view source,
                    Scan kind = Scan::inclusive, Axis axis = {}) {
  return detail::scan_on_host(device, detail::lent_or_kept(std::forward<R>(values)),
                              detail::lent_or_kept(std::forward<Out>(out)),
                              {.source = source, .scan = kind, .axis = axis});
}

template <Plain T>
Array<T> scan(const Array<T>& values, std::string_view source, Scan kind = Scan::inclusive,
              Axis axis = {}) {
  return scan_async(values, source, kind, axis).get();
}
template <HostRange R>
auto scan(const Device& device, const R& values, std::string_view source,
          Scan kind = Scan::inclusive, Axis axis = {}) {
  return scan_async(device, values, source, kind, axis).get();
}
template <HostRange R, detail::OutputFor<R> Out>
void scan(const Device& device, const R& values, Out&& out, std::string_view source,
          Scan kind = Scan::inclusive, Axis axis = {}) {
  scan_async(device, values, out, source, kind, axis).get();
}

// Compaction and sorts, on the device only.

template <Plain T>
Future<Array<T>> compact_async(const Array<T>& values, const AnyArray& flags) {
  return detail::typed<T>(compact_async(static_cast<const AnyArray&>(values), flags));
}
template <Plain T>
Array<T> compact(const Array<T>& values, const AnyArray& flags) {
  return compact_async(values, flags).get();
}
inline void sort(const AnyArray& keys) { sort_async(keys).get(); }
inline void sort_by_key(const AnyArray& keys, const AnyArray& values) {
  sort_by_key_async(keys, values).get();
}
inline Array<std::uint32_t> argsort(const AnyArray& keys) { return argsort_async(keys).get(); }

}  // namespace quire
