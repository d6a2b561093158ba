#include "plan/tailoring.hpp"

namespace quire::plan {

namespace {

/// From the part of a uniform that has `type` and starts at `offset`.
void add_steady_words(const Operand& uniform, const Type& type, u64 offset,
                      std::vector<passes::KnownWord>& words) {
  const u64 end = std::min<u64>(4 * uniform.steady.size(), uniform.value.size());
  if (offset >= end) return;
  for (const Type::Member& member : type.members)
    add_steady_words(uniform, *member.type, offset + member.offset, words);
  const u64 stride = type.kind == Type::Kind::vector ? type.element->bytes : type.stride;
  for (u32 i = 0; stride > 0 && i < type.count && offset + i * stride < end; ++i)
    add_steady_words(uniform, *type.element, offset + i * stride, words);
  const bool is_word =
      type.kind == Type::Kind::scalar && (type.scalar == Scalar::u32 || type.scalar == Scalar::i32);
  if (is_word && uniform.is_steady_at(offset)) words.push_back({offset, uniform.word_at(offset)});
}

}  // namespace

passes::Sizes sizes_of(const Program& program, u32 resource, const Job::Bound& bound) {
  passes::Sizes sizes;
  if (program.facts().resources[resource].measured) sizes.length = bound.length;
  add_steady_words(bound, *program.resources()[resource].type, 0, sizes.words);
  return sizes;
}

}  // namespace quire::plan
