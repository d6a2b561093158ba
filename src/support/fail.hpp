// All inline, since the front ends use it too and the library does not export it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <quire/error.hpp>

namespace quire {

[[noreturn, gnu::noinline]] inline void throw_error(Error::Kind kind, fmt::string_view format,
                                                    fmt::format_args arguments) {
  throw Error(kind, fmt::vformat(format, arguments));
}

template <class... Args>
[[noreturn]] void fail(Error::Kind kind, fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(kind, format.get(), fmt::make_format_args(arguments...));
}

/// Reports a mistake in a call.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(Error::Kind::job, format.get(), fmt::make_format_args(arguments...));
}

/// The same error, put down to another cause.
inline Error as_kind(Error::Kind kind, const Error& error) {
  return {kind, error.what(), error.position()};
}

/// "'a', 'b' and 'c'", or "none".
inline std::string quoted_list(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i > 0) list += i + 1 == names.size() ? " and " : ", ";
    list += "'" + names[i] + "'";
  }
  return list.empty() ? "none" : list;
}

/// "1.5 GiB", "300 bytes".
inline std::string readable_bytes(std::uint64_t bytes) {
  constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const auto unit = static_cast<std::size_t>(std::bit_width(bytes | 1) - 1) / 10;
  const double scaled = static_cast<double>(bytes) / static_cast<double>(1ULL << (10 * unit));
  return fmt::format("{:.4g} {}", scaled, units[unit]);
}

}  // namespace quire
