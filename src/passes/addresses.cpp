// SPIR-V binds nothing but one block of words, which holds the immediates and says where all else
// is. Offsets are worked out here in 64 bits, since a driver's own may wrap round at 4 GiB. Nothing
// is tested: the passes before this have kept every index in range.

#include <bit>

#include "passes/pieces.hpp"

namespace quire::passes {

namespace {

/// A larger array is moved by a loop.
constexpr u64 most_scalars_at_once = 64;

/// What a pointer has become: a slot, and the terms of an offset into it.
struct Location {
  u32 slot = 0;
  /// In bytes: a u64 to an element of a runtime-sized array, and a u32 within what has a fixed
  /// size. Each is null for 0.
  Value element = nullptr;
  Value inner = nullptr;
  u64 constant = 0;
  /// Of all but `constant`.
  u32 alignment = 0;
};

class Addresser {
 public:
  Addresser(Module& module, std::span<const Slot> slots)
      : module_(module),
        slots_(slots),
        starts_(block_layout(types_of(module, slots))),
        word_(module.types().scalar(Scalar::u32)),
        wide_(module.types().scalar(Scalar::u64)),
        bindings_(std::exchange(module.bindings, {})),
        block_(Builder(module).binding("block", block_type(Space::immediate))) {}

  void run(u32 push_bytes) {
    ir::rewrite(module_, [&](Builder& b, Instruction& one) { return redirect(b, one); });
    remove_unused(module_);
    // Push constants cannot be indexed differently by each thread.
    if (4 * starts_.back() > push_bytes || is_block_indexed_) {
      block_->type = block_type(Space::uniform);
      ir::refresh_pointer_types(module_);
    }
  }

 private:
  [[nodiscard]] const Type* block_type(Space space) const {
    ir::Types& types = module_.types();
    return types.pointer(space, types.array(word_, starts_.back()), ir::Access::read);
  }

  Value redirect(Builder& b, Instruction& access) {
    if (!access.is(Op::load) && !access.is(Op::store) && !is_atomic(access.op)) return &access;
    Value& pointer = access.operands[0];
    if (!is_resource(pointer->type->space)) return &access;
    const Location at = locate(b, pointer);
    if (access.is(Op::load)) return load(b, at, access.type);
    if (access.is(Op::store)) {
      store(b, at, access.operands[1]);
      return nullptr;
    }
    const std::array atomic{Piece{at.constant, pointer->type->element}};
    pointer = pointers_to(b, at, atomic)[0];
    return &access;
  }

  Location locate(Builder& b, Value pointer) const {
    if (!pointer->is_part())
      return {.slot = pointer->index(), .alignment = slots_[pointer->index()].addressing.alignment};
    const Location whole = locate(b, pointer->operands[0]);
    const Type& type = *pointer->operands[0]->type->element;
    if (pointer->is(Op::member)) return part(whole, type, pointer->index());
    Value index = pointer->operands[1];
    const std::optional known = type.runtime_sized ? std::nullopt : ir::known_integer(*index);
    return known ? part(whole, type, static_cast<u32>(*known)) : element(b, whole, type, index);
  }

  static Location part(Location at, const Type& whole, u32 index) {
    at.constant += whole.offset_of(index);
    return at;
  }

  Location element(Builder& b, Location at, const Type& whole, Value index) const {
    const u64 stride = whole.offset_of(1);
    const Type* type = whole.runtime_sized ? wide_ : word_;
    Value bytes = b.apply(Op::multiply, {b.convert(type, index), number(b, type, stride)});
    Value& term = whole.runtime_sized ? at.element : at.inner;
    term = sum(b, term, bytes);
    at.alignment = alignment_at(at.alignment, stride);
    return at;
  }

  Value load(Builder& b, const Location& at, const Type* type) {
    if (type->scalar_count <= most_scalars_at_once) {
      const bool is_immediate = slots_[at.slot].kind == SlotKind::immediate;
      const std::vector pieces =
          pieces_of(b.types(), type, at.constant, is_immediate ? 1 : at.alignment);
      Values values;
      if (is_immediate) {
        for (const Piece& scalar : pieces) values.push_back(load_immediate(b, at, scalar));
      } else {
        for (Value pointer : pointers_to(b, at, pieces)) values.push_back(b.load(pointer));
      }
      return join_pieces(b, type, values);
    }
    if (type->is(Type::Kind::structure)) {
      Values members;
      for (u32 i = 0; i < type->part_count(); ++i)
        members.push_back(load(b, part(at, *type, i), type->part(i)));
      return b.construct(type, std::move(members));
    }
    Value array = b.var("loaded", type);
    b.count(b.word(0), type->count, 1, [&](Value i) {
      Value value = load(b, element(b, at, *type, i), type->element);
      b.store(b.element(array, i), value);
    });
    return b.load(array);
  }

  void store(Builder& b, const Location& at, Value value) {
    const Type* type = value->type;
    if (type->scalar_count <= most_scalars_at_once) {
      const std::vector pieces = pieces_of(b.types(), type, at.constant, at.alignment);
      const Values values = split_into_pieces(b, value, pieces);
      auto next = values.begin();
      for (Value pointer : pointers_to(b, at, pieces)) b.store(pointer, *next++);
    } else if (type->is(Type::Kind::structure)) {
      for (u32 i = 0; i < type->part_count(); ++i) store(b, part(at, *type, i), b.part(value, i));
    } else {
      Value array = b.var("stored", type, value);
      b.count(b.word(0), type->count, 1, [&](Value i) {
        Value one = b.load(b.element(array, i));
        store(b, element(b, at, *type, i), one);
      });
    }
  }

  Values pointers_to(Builder& b, const Location& at, std::span<const Piece> pieces) {
    const Addressing& addressing = slots_[at.slot].addressing;
    const u32 start = starts_[at.slot];
    const bool has_table = addressing.page_bytes != 0;
    Value origin = has_table ? b.convert(wide_, block_word(b, start + 2)) : block_address(b, start);
    origin = sum(b, origin, at.element);
    if (has_table && !addressing.straddles) origin = through_table(b, at.slot, origin);
    if (at.inner != nullptr) origin = sum(b, origin, b.convert(wide_, at.inner));

    Values pointers;
    for (const Piece& piece : pieces) {
      Value address = piece.offset == 0 ? origin : sum(b, origin, number(b, wide_, piece.offset));
      if (addressing.straddles) address = through_table(b, at.slot, address);
      pointers.push_back(b.pointer_at(address, piece.type, bindings_[at.slot]->type->access,
                                      alignment_at(at.alignment, piece.offset)));
    }
    return pointers;
  }

  /// The address of the byte that is `position` from the start of the first page.
  Value through_table(Builder& b, u32 slot, Value position) {
    // In 32 bits, since NVIDIA's driver gets some pairs of 64-bit divisions wrong.
    const u64 page_bytes = slots_[slot].addressing.page_bytes;
    const auto shift = static_cast<u32>(std::countr_zero(page_bytes));
    Value page = b.convert(word_, b.apply(Op::shift_right, {position, b.word(shift)}));
    if (page_bytes >> shift != 1) page = b.apply(Op::divide, {page, b.word(page_bytes >> shift)});
    Value before = b.apply(Op::multiply, {named("page", page), b.word(page_bytes)});
    Value within = named("within", b.apply(Op::subtract, {b.convert(word_, position), before}));

    Value row = b.apply(Op::multiply, {b.convert(wide_, page), number(b, wide_, sizeof(u64))});
    Value entry = sum(b, block_address(b, starts_[slot]), row);
    Value first = b.load(b.pointer_at(entry, wide_, ir::Access::read, sizeof(u64)));
    return sum(b, first, b.convert(wide_, within));
  }

  Value load_immediate(Builder& b, const Location& at, const Piece& scalar) {
    const u64 offset = 4 * u64{starts_[at.slot]} + scalar.offset;
    is_block_indexed_ |= at.inner != nullptr;
    // Which of the units of `bytes` bytes the scalar starts in, or one after that.
    const auto unit = [&](u32 bytes, u32 after = 0) {
      Value known = b.word(offset + u64{after} * bytes);
      if (at.inner == nullptr) return b.word(offset / bytes + after);
      return b.apply(Op::divide, {sum(b, at.inner, known), b.word(bytes)});
    };
    Value low = b.load(b.element(block_, unit(4)));
    if (scalar.type->bytes == 4) return b.bitcast(scalar.type, low);
    if (scalar.type->bytes == 8)
      return paired(b, scalar.type, low, b.load(b.element(block_, unit(4, 1))));
    Value halves = b.bitcast(b.types().vector(Scalar::f16, 2), low);
    return b.element(halves, b.apply(Op::bit_and, {unit(2), b.word(1)}));
  }

  Value block_word(Builder& b, u32 word) const { return b.load(b.part(block_, word)); }

  Value block_address(Builder& b, u32 word) const {
    Value low = block_word(b, word);
    return paired(b, wide_, low, block_word(b, word + 1));
  }

  static Value paired(Builder& b, const Type* type, Value low, Value high) {
    return b.bitcast(type, b.construct(b.types().vector(Scalar::u32, 2), {low, high}));
  }

  static Value number(Builder& b, const Type* type, u64 value) {
    return b.integer(type, static_cast<i64>(value));
  }

  /// Null stands for 0.
  static Value sum(Builder& b, Value left, Value right) {
    return left == nullptr ? right : right == nullptr ? left : b.apply(Op::add, {left, right});
  }

  Module& module_;
  std::span<const Slot> slots_;
  std::vector<u32> starts_;
  const Type* word_;
  const Type* wide_;
  /// One for each slot. They are no longer bound.
  Values bindings_;
  Value block_;
  bool is_block_indexed_ = false;
};

}  // namespace

void bind_by_address(Module& module, std::span<const Slot> slots, u32 push_bytes) {
  Addresser(module, slots).run(push_bytes);
}

}  // namespace quire::passes
