#pragma once

#include <cstdint>

namespace quire::wgsl::syntax {

/// Where a character may stand in a name. One that starts a name may also continue it.
enum class NameRole : std::uint8_t { none, continues, starts };

/// For a character past ASCII.
NameRole name_role(char32_t code_point);

}  // namespace quire::wgsl::syntax
