#pragma once

#include <string_view>

namespace quire {

/// Whether a member may be left out of the values and records that are given for a struct.
inline bool is_padding(std::string_view name) {
  return name.starts_with('_') || name.starts_with("pad");
}

}  // namespace quire
