// Times jobs by the device's clock.
#pragma once

#include "api/access.hpp"

namespace quire::detail {

/// Runs the calls, and gives a time for each.
Future<std::vector<Seconds>> start_timed_apart(const std::shared_ptr<Engine>& engine,
                                               std::vector<runtime::Call> calls);

}  // namespace quire::detail
