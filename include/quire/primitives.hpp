// Reduce, scan, compact and sort, for arrays of u32, i32 and f32 of any length.
//
// Floats are ordered -inf < ... < -0 < +0 < ... < +inf < NaN, with all NaNs equal. The min or max
// of an array with a NaN is NaN. Integer sums wrap.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

#include <quire/array.hpp>

namespace quire {

template <class T>
concept Word =
    std::same_as<T, std::uint32_t> || std::same_as<T, std::int32_t> || std::same_as<T, float>;

enum class Reduction : std::uint8_t { sum, min, max };
enum class Scan : std::uint8_t { inclusive, exclusive };

/// Gives the bits of the result. The min or max of an empty array is an error.
QUIRE_API Future<std::uint32_t> reduce_async(const AnyArray& values, Reduction reduction);
/// Prefix sums, in a new array.
QUIRE_API Future<AnyArray> scan_async(const AnyArray& values, Scan scan);
/// A new array of the values whose flag, a u32 or i32, is not zero.
QUIRE_API Future<AnyArray> compact_async(const AnyArray& values, const AnyArray& flags);
/// In place, ascending and stable. It needs as much memory again, and a little more.
QUIRE_API Future<> sort_async(const AnyArray& keys);
/// `values` has elements of 4 bytes, and moves with the keys.
QUIRE_API Future<> sort_by_key_async(const AnyArray& keys, const AnyArray& values);

namespace detail {

template <Word T>
Future<T> reduce(const Array<T>& values, Reduction reduction) {
  return reduce_async(values, reduction).transform([](std::uint32_t bits) {
    return std::bit_cast<T>(bits);
  });
}

template <Word T>
Future<Array<T>> typed(const Future<AnyArray>& future) {
  return future.transform([](const AnyArray& array) { return Array<T>(array); });
}

}  // namespace detail

template <Word T>
Future<T> sum_async(const Array<T>& values) {
  return detail::reduce(values, Reduction::sum);
}
template <Word T>
Future<T> min_async(const Array<T>& values) {
  return detail::reduce(values, Reduction::min);
}
template <Word T>
Future<T> max_async(const Array<T>& values) {
  return detail::reduce(values, Reduction::max);
}
template <Word T>
Future<Array<T>> inclusive_scan_async(const Array<T>& values) {
  return detail::typed<T>(scan_async(values, Scan::inclusive));
}
template <Word T>
Future<Array<T>> exclusive_scan_async(const Array<T>& values) {
  return detail::typed<T>(scan_async(values, Scan::exclusive));
}
template <Word T>
Future<Array<T>> compact_async(const Array<T>& values, const AnyArray& flags) {
  return detail::typed<T>(compact_async(static_cast<const AnyArray&>(values), flags));
}

template <Word T>
T sum(const Array<T>& values) {
  return sum_async(values).get();
}
template <Word T>
T min(const Array<T>& values) {
  return min_async(values).get();
}
template <Word T>
T max(const Array<T>& values) {
  return max_async(values).get();
}
template <Word T>
Array<T> inclusive_scan(const Array<T>& values) {
  return inclusive_scan_async(values).get();
}
template <Word T>
Array<T> exclusive_scan(const Array<T>& values) {
  return exclusive_scan_async(values).get();
}
template <Word T>
Array<T> compact(const Array<T>& values, const AnyArray& flags) {
  return compact_async(values, flags).get();
}
inline void sort(const AnyArray& keys) { sort_async(keys).get(); }
inline void sort_by_key(const AnyArray& keys, const AnyArray& values) {
  sort_by_key_async(keys, values).get();
}

}  // namespace quire
