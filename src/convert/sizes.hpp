#pragma once

#include <string_view>

#include "support/numbers.hpp"

namespace quire {

/// "4096", "64K" or "1GiB", where a K is 1024. Throws, naming `what`, for anything else or zero.
u64 parse_amount(std::string_view text, std::string_view what);

}  // namespace quire
