// An external texture is bound as a copy in a plain one, so no backend has to know of it.

#include "ir/textures.hpp"

#include "passes/passes.hpp"

namespace quire::passes {

namespace {

Value sample_within_edges(Builder& b, const ir::TextureCall& call) {
  const Type* pair = call.coordinates->type;
  Value size = b.convert(pair, b.apply(Op::texture_dimensions, {call.texture}));
  Value least = named("half_texel", b.apply(Op::divide, {b.real(pair, 0.5), size}));
  Value most = b.apply(Op::subtract, {b.real(pair, 1), least});
  Value inside = b.apply(Op::clamp, {call.coordinates, least, most});
  return b.apply(Op::texture_sample_level,
                 {call.texture, call.sampler, inside, b.zero(pair->element)});
}

/// A device clamps the layer to those that there are, but lavapipe's arithmetic overflows first.
void tame_layer(Builder& b, Instruction& sampling, const ir::TextureCall& call) {
  constexpr i64 past_any_layer = 65'535;
  // After the texture, the sampler and the coordinates.
  Value& layer = sampling.operands[call.component != nullptr ? 4 : 3];
  layer = b.apply(Op::clamp, {layer, b.zero(layer->type), b.integer(layer->type, past_any_layer)});
}

Value simplify_texture_call(Builder& b, Instruction& instruction) {
  if (!ir::is_on_texture(instruction.op)) return &instruction;
  const ir::TextureCall call(instruction);
  if (instruction.is(Op::texture_sample_base_clamp_to_edge)) return sample_within_edges(b, call);
  if (call.sampler != nullptr && call.layer != nullptr) tame_layer(b, instruction, call);
  if (instruction.is(Op::texture_load) && call.level == nullptr &&
      has_levels(call.texture->type->texture)) {
    instruction.operands.push_back(b.word(0));
  }
  if (instruction.is(Op::texture_dimensions) && call.level != nullptr) {
    Value levels = b.apply(Op::texture_num_levels, {call.texture});
    Value last = b.apply(Op::subtract, {levels, b.word(1)});
    instruction.operands[1] = b.apply(Op::min, {last, b.convert(levels->type, call.level)});
  }
  return &instruction;
}

}  // namespace

void simplify_textures(Module& module) {
  for (Value handle : module.handles) {
    if (handle->type->texture.kind == ir::Texture::Kind::external)
      handle->type = module.types().texture({});
  }
  if (!module.handles.empty()) ir::rewrite(module, simplify_texture_call);
}

}  // namespace quire::passes
