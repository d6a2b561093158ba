// The application's GPUBuffers and GPUTextures, and quire's own as those.
#pragma once

#include "support/glue.hpp"
#include "support/sharing.hpp"
#include "values.hpp"

namespace quire::js_values {

inline AnyArray wrap_buffer(const Device& device, const val& buffer, Element element) {
  if (buffer["mapState"].as<std::string>() != "unmapped")
    throw Error("the buffer is mapped; unmap it first");
  const Uses uses = sharing::uses_of_webgpu_buffer(number(buffer["usage"]));
  return sharing::wrap(device, {handle_of_object(buffer), number(buffer["size"]), uses}, element);
}

/// `is_given` is for a picture's copy, which nobody else has.
inline Texture wrap_texture(const Device& device, const val& texture, bool is_given) {
  const auto count = [&](const char* key) { return number<u32>(texture[key]); };
  const auto axes = static_cast<u32>(texture["dimension"].as<std::string>()[0] - '0');
  const u32 slices = count("depthOrArrayLayers");
  const TextureShape shape{&format_named(texture["format"].as<std::string>()),
                           axes,
                           {count("width"), count("height"), axes == 3 ? slices : 1},
                           axes == 3 ? 1 : slices,
                           count("mipLevelCount"),
                           count("sampleCount")};
  return sharing::wrap(device, {.handle = handle_of_object(texture),
                                .shape = shape,
                                .uses = sharing::uses_of_webgpu_texture(count("usage")),
                                .is_given = is_given});
}

inline val pages_of(const AnyArray& array, const std::string& label) {
  const val pages = val::array();
  for (const auto& [handle, offset, first, count] : sharing::pages_of(array, label)) {
    pages.call<void>("push", record("buffer", object_of_handle(handle), "offset", offset, "first",
                                    first, "count", count));
  }
  return pages;
}

}  // namespace quire::js_values
