// Memory that is reached by address has no types, so a value is moved in pieces: runs of scalars
// that are as wide as their alignment allows. Padding is in none of them.
#pragma once

#include "passes/passes.hpp"

namespace quire::passes {

struct Piece {
  u64 offset = 0;
  /// A scalar or a vector. Scalars of different types share a piece as their bits.
  const Type* type = nullptr;
};

/// The largest power of two, up to `alignment`, that `offset` is a multiple of.
constexpr u32 alignment_at(u32 alignment, u64 offset) {
  const u64 both = offset | alignment;
  return static_cast<u32>(both & (~both + 1));
}

/// For a value that starts at `offset` from a multiple of `alignment`.
std::vector<Piece> pieces_of(ir::Types& types, const Type* type, u64 offset, u32 alignment);

/// Between a value and its pieces.
Value join_pieces(Builder& builder, const Type* type, const Values& pieces);
Values split_into_pieces(Builder& builder, Value value, std::span<const Piece> pieces);

}  // namespace quire::passes
