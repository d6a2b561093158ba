// JavaScript promises, seen from C++.
#pragma once

#include <functional>
#include <string>

#include "support/glue.hpp"

namespace quire::backend::web {

using emscripten::val;

/// Calls `done` from the event loop, with the value, or else with undefined and the reason.
void when_settled(const val& promise, const void* owner,
                  std::function<void(val, std::string)> done);

/// Drops the callbacks that `owner` still waits for.
void forget(const void* owner);

}  // namespace quire::backend::web
