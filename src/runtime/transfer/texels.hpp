// Moves the texels of one level to, from and between textures. They go through a buffer, a band of
// rows at a time, so a backend has one command for them and any two shapes may meet.
#pragma once

#include "runtime/transfer/transfers.hpp"

namespace quire::runtime {

using backend::TextureView;

class TexelTransfers {
 public:
  TexelTransfers(Context& context, Queue& queue, Pool& pool, Transfers& transfers);

  /// Each takes the first level of its views.
  Task<> upload(TextureView to, HostArray from);
  /// See Staging::download.
  Task<> download(TextureView from, HostArray into);
  /// They have rows of one size, and as many, but no texel in common.
  Task<> copy(TextureView from, TextureView to);
  Task<> clear(TextureView view);

 private:
  class Bands;

  Task<> repitch(const backend::TexelCopy& band, backend::Buffer& packed, u64 row_bytes);

  Context& context_;
  Queue& queue_;
  Pool& pool_;
  Transfers& transfers_;
};

/// The view of one of its levels.
inline TextureView level_of(TextureView view, u32 level) {
  view.part.first_level += level;
  view.part.levels = 1;
  return view;
}

}  // namespace quire::runtime
