// The arguments of a texture's builtin, by their meaning.
#pragma once

#include "ir/module.hpp"

namespace quire::ir {

constexpr bool is_on_texture(Op op) { return op >= Op::texture_dimensions; }

/// Whether `textureLoad` takes a level, and `textureNumLevels` takes the texture.
constexpr bool has_levels(const Texture& texture) {
  return texture.kind <= Texture::Kind::depth && !texture.multisampled;
}

/// Those that the call lacks are null.
struct TextureCall {
  /// For any that a compute shader may call.
  explicit TextureCall(const Instruction& call);

  Value component = nullptr;
  Value texture = nullptr;
  Value sampler = nullptr;
  Value coordinates = nullptr;
  Value layer = nullptr;
  /// For a multisampled texture, the sample.
  Value level = nullptr;
  Value depth = nullptr;
  std::array<Value, 2> gradients{};
  Value offset = nullptr;
  Value stored = nullptr;
};

}  // namespace quire::ir
