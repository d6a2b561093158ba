#include "ir/textures.hpp"

namespace quire::ir {

TextureCall::TextureCall(const Instruction& call) {
  auto next = call.operands.begin();
  const auto take = [&](bool is_there) {
    return is_there && next != call.operands.end() ? *next++ : nullptr;
  };
  const bool is_texel = call.is(Op::texture_load) || call.is(Op::texture_store);
  component = take(!call.operands[0]->type->is_handle());
  texture = *next++;
  if (call.op < Op::texture_gather) {
    level = take(true);
    return;
  }
  sampler = take(!is_texel);
  coordinates = take(true);
  layer = take(texture->type->texture.arrayed);
  stored = take(call.is(Op::texture_store));
  level = take(is_texel || call.is(Op::texture_sample_level));
  depth = take(call.is(Op::texture_gather_compare) || call.is(Op::texture_sample_compare_level));
  for (Value& gradient : gradients) gradient = take(call.is(Op::texture_sample_grad));
  offset = take(true);
}

}  // namespace quire::ir
