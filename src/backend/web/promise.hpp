// JavaScript promises, seen from C++.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <emscripten/val.h>

namespace quire::backend::web {

using emscripten::val;

/// What gpu.js adds to the module.
val glue();

/// Between a GPUBuffer or a GPUTexture and its handle, as support/sharing.hpp has those.
inline std::uint64_t number_of(const val& object) {
  return static_cast<std::uint64_t>(glue().call<double>("numberOf", object));
}
inline val object_of(std::uint64_t handle) {
  return glue().call<val>("objectOf", static_cast<double>(handle));
}

/// Calls `done` from the event loop, with the value, or else with undefined and the reason.
void when_settled(const val& promise, const void* owner,
                  std::function<void(val, std::string)> done);

/// Drops the callbacks that `owner` still waits for.
void forget(const void* owner);

}  // namespace quire::backend::web
