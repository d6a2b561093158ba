// Lets quire check a struct against the kernel's, member by member.
#pragma once

#include <array>
#include <cstddef>

#include <quire/element.hpp>

/// Names the members of a struct, whose offsets and types are then checked wherever it is bound.
/// It goes just after the struct, in the same namespace: `QUIRE_RECORD(Body, at, mass);`
/// MSVC needs /Zc:preprocessor for it.
#define QUIRE_RECORD(Struct, ...)                                              \
  [[maybe_unused]] constexpr auto quire_members(std::type_identity<Struct>) {  \
    using QuireRecord = Struct;                                                \
    return std::array{QUIRE_RESCAN(QUIRE_RESCAN(QUIRE_MEMBERS(__VA_ARGS__)))}; \
  }                                                                            \
  static_assert(std::is_standard_layout_v<Struct>)

// The rest is how the preprocessor goes through a list.
#define QUIRE_MEMBERS(member, ...)                                                                \
  quire::detail::member_of<decltype(QuireRecord::member)>(#member, offsetof(QuireRecord, member)) \
      __VA_OPT__(, QUIRE_MORE_MEMBERS QUIRE_PARENTHESES(__VA_ARGS__))
#define QUIRE_MORE_MEMBERS() QUIRE_MEMBERS
#define QUIRE_PARENTHESES ()
#define QUIRE_RESCAN(...) \
  QUIRE_RESCAN_16(QUIRE_RESCAN_16(QUIRE_RESCAN_16(QUIRE_RESCAN_16(__VA_ARGS__))))
#define QUIRE_RESCAN_16(...) \
  QUIRE_RESCAN_4(QUIRE_RESCAN_4(QUIRE_RESCAN_4(QUIRE_RESCAN_4(__VA_ARGS__))))
#define QUIRE_RESCAN_4(...) \
  QUIRE_RESCAN_1(QUIRE_RESCAN_1(QUIRE_RESCAN_1(QUIRE_RESCAN_1(__VA_ARGS__))))
#define QUIRE_RESCAN_1(...) __VA_ARGS__

namespace quire::detail {

template <class T>
constexpr Member member_of(std::string_view name, std::size_t offset) {
  return {name, offset, element_of<T>};
}

}  // namespace quire::detail
