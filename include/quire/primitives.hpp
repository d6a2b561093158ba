// Reduce, scan, compact and sort, for arrays of u32, i32 and f32 of any length. Reductions and
// scans also take host data, after the device that is to do the work.
//
// Floats are ordered -inf < ... < -0 < +0 < ... < +inf < NaN, with all NaNs equal. The min or max
// of an array with a NaN is NaN. Integer sums wrap.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include <quire/array.hpp>
#include <quire/binding.hpp>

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

/// Host data may be of any size: it streams through the device.
QUIRE_API Future<std::uint32_t> reduce_async(const Device& device, const HostArray& values,
                                             Reduction reduction);
/// `out` has the type and size of `values`, and is either the same memory or apart from it.
QUIRE_API Future<> scan_async(const Device& device, const HostArray& values, const HostArray& out,
                              Scan scan);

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

template <class R>
concept HostWords = HostRange<R> && Word<std::ranges::range_value_t<R>>;

template <class Out, class R>
concept OutputFor = WritableHostRange<Out> && HostRangeOf<Out, std::ranges::range_value_t<R>>;

template <HostWords R, class T = std::ranges::range_value_t<R>>
Future<T> reduce(const Device& device, R&& values, Reduction reduction) {
  return reduce_async(device, lent_or_kept(std::forward<R>(values)), reduction)
      .transform([](std::uint32_t bits) { return std::bit_cast<T>(bits); });
}

template <HostWords R, class T = std::ranges::range_value_t<R>>
Future<std::vector<T>> scan_to_vector(const Device& device, R&& values, Scan scan) {
  const auto sums = std::make_shared<std::vector<T>>(std::ranges::size(values));
  return scan_async(device, lent_or_kept(std::forward<R>(values)), HostArray::of(*sums, sums), scan)
      .transform([sums] { return std::move(*sums); });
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

// For host data. A scan gives a vector, or fills `out`, which may be `values` itself.

template <detail::HostWords R>
Future<std::ranges::range_value_t<R>> sum_async(const Device& device, R&& values) {
  return detail::reduce(device, std::forward<R>(values), Reduction::sum);
}
template <detail::HostWords R>
Future<std::ranges::range_value_t<R>> min_async(const Device& device, R&& values) {
  return detail::reduce(device, std::forward<R>(values), Reduction::min);
}
template <detail::HostWords R>
Future<std::ranges::range_value_t<R>> max_async(const Device& device, R&& values) {
  return detail::reduce(device, std::forward<R>(values), Reduction::max);
}
template <detail::HostWords R>
Future<std::vector<std::ranges::range_value_t<R>>> inclusive_scan_async(const Device& device,
                                                                        R&& values) {
  return detail::scan_to_vector(device, std::forward<R>(values), Scan::inclusive);
}
template <detail::HostWords R>
Future<std::vector<std::ranges::range_value_t<R>>> exclusive_scan_async(const Device& device,
                                                                        R&& values) {
  return detail::scan_to_vector(device, std::forward<R>(values), Scan::exclusive);
}
template <detail::HostWords R, detail::OutputFor<R> Out>
Future<> inclusive_scan_async(const Device& device, R&& values, Out&& out) {
  return scan_async(device, detail::lent_or_kept(std::forward<R>(values)),
                    detail::lent_or_kept(std::forward<Out>(out)), Scan::inclusive);
}
template <detail::HostWords R, detail::OutputFor<R> Out>
Future<> exclusive_scan_async(const Device& device, R&& values, Out&& out) {
  return scan_async(device, detail::lent_or_kept(std::forward<R>(values)),
                    detail::lent_or_kept(std::forward<Out>(out)), Scan::exclusive);
}

template <detail::HostWords R>
std::ranges::range_value_t<R> sum(const Device& device, const R& values) {
  return sum_async(device, values).get();
}
template <detail::HostWords R>
std::ranges::range_value_t<R> min(const Device& device, const R& values) {
  return min_async(device, values).get();
}
template <detail::HostWords R>
std::ranges::range_value_t<R> max(const Device& device, const R& values) {
  return max_async(device, values).get();
}
template <detail::HostWords R>
std::vector<std::ranges::range_value_t<R>> inclusive_scan(const Device& device, const R& values) {
  return inclusive_scan_async(device, values).get();
}
template <detail::HostWords R>
std::vector<std::ranges::range_value_t<R>> exclusive_scan(const Device& device, const R& values) {
  return exclusive_scan_async(device, values).get();
}
template <detail::HostWords R, detail::OutputFor<R> Out>
void inclusive_scan(const Device& device, const R& values, Out&& out) {
  inclusive_scan_async(device, values, out).get();
}
template <detail::HostWords R, detail::OutputFor<R> Out>
void exclusive_scan(const Device& device, const R& values, Out&& out) {
  exclusive_scan_async(device, values, out).get();
}

}  // namespace quire
