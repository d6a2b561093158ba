// Jobs that move elements of any size, for compaction and sorts.
#pragma once

#include "primitives/recipe.hpp"

namespace quire::primitives {

/// For kernels with a thread for each word.
inline constexpr u32 word_threads = least_invocations;

/// Sets each word to its index.
void add_count_up(Recipe& recipe, const View& words);

/// Element i of `to` becomes element `order[i]` of `from`, which may be the same array.
void add_gather(Recipe& recipe, const View& from, const View& order, const View& to);

}  // namespace quire::primitives
