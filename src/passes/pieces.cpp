#include "passes/pieces.hpp"

namespace quire::passes {

namespace {

void list_scalars(const Type* type, u64 offset, std::vector<Piece>& scalars) {
  if (type->is(Type::Kind::scalar)) return scalars.push_back({offset, type});
  for (u32 i = 0; i < type->part_count(); ++i)
    list_scalars(type->part(i), offset + type->offset_of(i), scalars);
}

void take_apart(Builder& b, Value value, Values& scalars) {
  if (value->type->is(Type::Kind::scalar)) return scalars.push_back(value);
  for (u32 i = 0; i < value->type->part_count(); ++i) take_apart(b, b.part(value, i), scalars);
}

Value put_together(Builder& b, const Type* type, Values::const_iterator& next) {
  if (type->is(Type::Kind::scalar)) return b.bitcast(type, *next++);
  Values parts;
  for (u32 i = 0; i < type->part_count(); ++i)
    parts.push_back(put_together(b, type->part(i), next));
  return b.construct(type, std::move(parts));
}

}  // namespace

std::vector<Piece> pieces_of(ir::Types& types, const Type* type, u64 offset, u32 alignment) {
  std::vector<Piece> scalars;
  list_scalars(type, offset, scalars);
  std::vector<Piece> pieces;
  for (const Piece& next : scalars) {
    if (!pieces.empty()) {
      auto& [start, run] = pieces.back();
      const u64 bytes = next.type->bytes;
      if (run->bytes == run->count * bytes && next.offset == start + run->bytes && run->count < 4 &&
          run->bytes + bytes <= alignment_at(alignment, start)) {
        const Scalar bits = bytes == 8 ? Scalar::u64 : Scalar::u32;
        run = types.vector(run->scalar == next.type->scalar ? run->scalar : bits, run->count + 1);
        continue;
      }
    }
    pieces.push_back(next);
  }
  return pieces;
}

Value join_pieces(Builder& builder, const Type* type, const Values& pieces) {
  if (pieces.size() == 1 && pieces[0]->type == type) return pieces[0];
  Values scalars;
  for (Value piece : pieces) take_apart(builder, piece, scalars);
  auto next = scalars.cbegin();
  return put_together(builder, type, next);
}

Values split_into_pieces(Builder& builder, Value value, std::span<const Piece> pieces) {
  if (pieces.size() == 1 && pieces[0].type == value->type) return {value};
  Values scalars;
  take_apart(builder, value, scalars);
  auto next = scalars.cbegin();
  Values values;
  for (const Piece& piece : pieces) values.push_back(put_together(builder, piece.type, next));
  return values;
}

}  // namespace quire::passes
