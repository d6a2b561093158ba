#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <quire/error.hpp>

namespace quire {

[[noreturn]] void throw_error(fmt::string_view format, fmt::format_args arguments);

/// Reports the user's mistake, or a fault of the device.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(format.get(), fmt::make_format_args(arguments...));
}

/// "'a', 'b' and 'c'", or "none".
std::string quoted_list(const std::vector<std::string>& names);

/// "1.5 GiB", "300 bytes".
std::string readable_bytes(std::uint64_t bytes);

}  // namespace quire
