#pragma once

#include "backend/buffer.hpp"

namespace quire::backend {

class Texture : public Object {
 public:
  Texture(const TextureShape& shape, Uses uses) : shape(shape), uses(uses) {}
  [[nodiscard]] virtual u64 handle() const = 0;

  TextureShape shape;
  Uses uses;
  /// Whatever was bound to a texture of this identity still serves.
  u64 identity = new_identity();
};

struct TextureView {
  Texture* texture = nullptr;
  TexturePart part{};

  [[nodiscard]] TextureShape shape() const { return texture->shape.of(part); }
};

/// What is bound to a HandleSlot.
struct BoundHandle {
  TextureView view{};
  Sampling sampling{};
};

/// Between whole rows of one level, and the start of a buffer. Rows are of blocks.
struct TexelCopy {
  Texture* texture = nullptr;
  u32 level = 0;
  u32 first_row = 0;
  u32 rows = 0;
  u32 first_slice = 0;
  u32 slices = 0;
  Buffer* buffer = nullptr;
  /// From one row to the next in the buffer.
  u32 pitch_bytes = 0;
  bool to_texture = false;

  // In texels, with whole blocks even where the level ends within one.
  [[nodiscard]] std::array<u32, 3> origin() const {
    return {0, first_row * texture->shape.format->block_height, first_slice};
  }
  [[nodiscard]] std::array<u32, 3> extent() const {
    const TextureShape shape = texture->shape.of({level});
    return {static_cast<u32>(round_up(shape.size[0], shape.format->block_width)),
            rows * shape.format->block_height, slices};
  }
};

}  // namespace quire::backend
