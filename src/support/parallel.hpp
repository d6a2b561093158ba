#pragma once

#include <cstddef>
#include <functional>

namespace quire {

/// Calls `body` for each index below `count`, on several threads where there are threads, and
/// returns when all are done. `body` must not throw.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace quire
