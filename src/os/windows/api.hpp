#pragma once

#include <system_error>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

namespace quire::os {

inline std::error_code last_error() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

}  // namespace quire::os
