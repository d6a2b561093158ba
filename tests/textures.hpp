// What the tests of textures share.
#pragma once

#include <random>

#include "api/access.hpp"
#include "support.hpp"
#include "support/textures.hpp"

namespace quire::test {

using Bytes = std::vector<std::byte>;
using Vec4 = std::array<float, 4>;

inline const Capabilities::Textures& texture_limits() {
  return detail::Access::engine(shared_device())->capabilities().textures;
}

inline bool offers(const Format& format, Uses wanted) {
  return (texture_limits().uses[index_of(format)] & wanted) == wanted;
}

inline Bytes noise(u64 count, u32 seed = 1) {
  std::minstd_rand random(seed);
  Bytes bytes(count);
  for (std::byte& each : bytes) each = static_cast<std::byte>(random() >> 8);
  return bytes;
}

/// A kernel with such variables, in order, in which `id` is global_invocation_id.
inline std::string kernel_with(const std::vector<std::string>& variables, std::string_view body,
                               std::string_view size = "4, 4") {
  std::string source;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    source += fmt::format("@group(0) @binding({}) var{}{};\n", i,
                          variables[i].starts_with('<') ? "" : " ", variables[i]);
  }
  return source + fmt::format(R"(@compute @workgroup_size({})
fn main(@builtin(global_invocation_id) id: vec3u) {{
{}
}}
)",
                              size, body);
}

/// Of r32uint, with texels that count from `first`.
inline Texture counting_texture(const Extent& size, TextureOptions options = {}, u32 first = 0,
                                const Device& device = shared_device()) {
  const Texture texture = device.texture(size, "r32uint", options);
  texture.write(counting(texture.bytes() / 4, first));
  return texture;
}

}  // namespace quire::test
