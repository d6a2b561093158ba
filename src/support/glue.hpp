// In a browser: what backend/web/gpu.js adds to the module.
#pragma once

#include <cstdint>

#include <emscripten/val.h>

namespace quire {

inline emscripten::val glue() { return emscripten::val::module_property("quireGlue"); }

/// Between a GPUBuffer or a GPUTexture and its handle, as sharing.hpp has those.
inline std::uint64_t handle_of_object(const emscripten::val& object) {
  return static_cast<std::uint64_t>(glue().call<double>("numberOf", object));
}
inline emscripten::val object_of_handle(std::uint64_t handle) {
  return glue().call<emscripten::val>("objectOf", static_cast<double>(handle));
}

}  // namespace quire
