// The names of the functions that guard an operation, by which a later pass knows their calls. A
// function of the author's may have such a name too, but that has a place in the source.
#pragma once

namespace quire::passes::guard_name {

/// It takes an index and a count.
inline constexpr const char* index = "index_or_past";
inline constexpr const char* divide = "divide";
inline constexpr const char* remainder = "remainder";

}  // namespace quire::passes::guard_name
