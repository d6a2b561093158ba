// How quire sees host types and host memory.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

#include <quire/error.hpp>

namespace quire {

enum class Scalar : std::uint8_t {
  none,
  boolean,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64,
  f16,
  f32,
  f64
};

/// "f32", "bool" and so on.
QUIRE_API std::string_view name_of(Scalar scalar);
QUIRE_API std::uint32_t bytes_of(Scalar scalar);

/// WGSL's f16.
struct QUIRE_API Half {
  std::uint16_t bits = 0;

  Half() = default;
  /// Rounds to the nearest value, ties to even.
  explicit Half(double value);
  explicit operator float() const;
  bool operator==(const Half&) const = default;
};

namespace detail {
struct Record;
}

/// An element type, known at run time. The default stands for raw bytes in the WGSL layout.
struct Element {
  std::uint32_t bytes = 1;
  /// What a number or an array of numbers is made of; `none` for a record.
  Scalar scalar = Scalar::none;
  /// From QUIRE_RECORD, for a struct or an array of them.
  const detail::Record* record = nullptr;

  bool operator==(const Element&) const = default;
};

namespace detail {

struct Member {
  std::string_view name;
  std::size_t offset;
  Element element;
};

struct Record {
  std::size_t bytes;
  std::span<const Member> members;
};

template <class T>
inline constexpr auto members_of = quire_members(std::type_identity<T>{});
template <class T>
inline constexpr Record declared_record{sizeof(T), members_of<T>};

template <class T>
constexpr const Record* record_of() {
  if constexpr (requires { quire_members(std::type_identity<T>{}); }) {
    return &declared_record<T>;
  } else if constexpr (std::ranges::contiguous_range<T>) {
    return record_of<std::ranges::range_value_t<T>>();
  } else {
    return nullptr;
  }
}

template <class T>
constexpr Scalar scalar_of() {
  constexpr std::array with_sign{Scalar::i8, Scalar::i16, Scalar::i32, Scalar::i64};
  constexpr std::array without_sign{Scalar::u8, Scalar::u16, Scalar::u32, Scalar::u64};
  if constexpr (std::is_same_v<T, bool>) {
    return Scalar::boolean;
  } else if constexpr (std::is_same_v<T, Half>) {
    return Scalar::f16;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Scalar::f32 : Scalar::f64;
  } else if constexpr (std::is_integral_v<T>) {
    return (std::is_signed_v<T> ? with_sign : without_sign)[std::countr_zero(sizeof(T))];
  } else if constexpr (std::ranges::contiguous_range<T>) {
    return scalar_of<std::ranges::range_value_t<T>>();
  } else {
    return Scalar::none;
  }
}

}  // namespace detail

/// A type whose bytes are its value.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::ranges::view<T>;

template <Plain T>
inline constexpr Element element_of{sizeof(T), detail::scalar_of<T>(), detail::record_of<T>()};

/// A vector, array, span or the like.
template <class R>
concept HostRange = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> &&
                    Plain<std::ranges::range_value_t<R>>;

template <class R, class T>
concept HostRangeOf = HostRange<R> && std::is_same_v<std::ranges::range_value_t<R>, T>;

template <class R>
concept WritableHostRange =
    HostRange<R> && !std::is_const_v<std::remove_reference_t<std::ranges::range_reference_t<R>>>;

/// Host memory whose type is known at run time, as in a binding to another language.
struct HostArray {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  Element element{};
  /// Held until the call that uses the memory has finished.
  std::shared_ptr<const void> owner{};
  /// 0 for this process's memory. In a browser, other values stand for JavaScript buffers.
  std::uint32_t space = 0;

  template <HostRange R>
  static HostArray of(R&& values, std::shared_ptr<const void> owner = {}) {
    using T = std::ranges::range_value_t<R>;
    return {reinterpret_cast<std::uintptr_t>(std::ranges::data(values)),
            std::uint64_t{std::ranges::size(values)} * sizeof(T), element_of<T>, std::move(owner)};
  }

  template <Plain T>
  static HostArray copy_of(const T& value) {
    const auto copy = std::make_shared<std::array<T, 1>>(std::array<T, 1>{value});
    return of(*copy, copy);
  }
};

}  // namespace quire
