#pragma once

#include <fmt/format.h>
#include <quire/error.hpp>

namespace quire::cli {

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... arguments) {
  throw Error(fmt::format(format, std::forward<Args>(arguments)...));
}

}  // namespace quire::cli
