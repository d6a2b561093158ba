// WGSL lets a load out of range give any texel, and a store reach one. Here a texture is like an
// array: the load gives zeros, and the store is dropped.

#include <map>

#include "ir/textures.hpp"
#include "passes/passes.hpp"

namespace quire::passes {

namespace {

class TexelGuard {
 public:
  TexelGuard(Module& module, const Paged& paged) : module_(module), paged_(paged) {}

  Value redirect(Builder& b, Instruction& access) {
    if (!access.is(Op::texture_load) && !access.is(Op::texture_store)) return &access;
    const ir::TextureCall call(access);
    Values arguments;
    for (Value index : {call.coordinates, call.layer, call.level}) {
      if (index != nullptr) arguments.push_back(as_words(b, index));
    }
    if (call.stored != nullptr) arguments.push_back(call.stored);
    if (paged_.report != nullptr) arguments.push_back(span_of(b, access));
    Function*& guard = guards_[{call.texture->id, access.op}];
    if (guard == nullptr) guard = &make_guard(access, call);
    return b.call(*guard, std::move(arguments));
  }

 private:
  /// One that is negative stays out of range.
  static Value as_words(Builder& b, Value index) {
    const Type* words = b.types().with_scalar(index->type, Scalar::u32);
    const std::optional known = ir::known_integer(*index);
    return known ? b.word(static_cast<u32>(*known)) : b.convert(words, index);
  }

  Function& make_guard(const Instruction& example, const ir::TextureCall& call) {
    Value texture = call.texture;
    Function& function = module_.add_function(
        (call.stored != nullptr ? "store_" : "load_") + texture->name, example.type);
    Builder b(module_, function.body);
    const auto take = [&](const char* name, Value given) {
      if (given == nullptr) return given;
      return b.parameter(function, name, b.types().with_scalar(given->type, Scalar::u32));
    };
    Value at = take("at", call.coordinates);
    Value layer = take("layer", call.layer);
    Value level = take("level", call.level);
    const Indices given{at, layer, level};
    Value stored =
        call.stored != nullptr ? b.parameter(function, "texel", call.stored->type) : nullptr;

    Indices harmless = given;
    Value inside = named("inside", test(b, texture, harmless));
    if (paged_.report != nullptr) {
      Value span = b.parameter(function, "span", b.types().vector(Scalar::u32, 2));
      b.if_(b.apply(Op::logical_not, {inside}), [&] { report(b, texture, given, span); });
    }
    if (stored != nullptr) {
      b.if_(inside, [&] { b.apply(Op::texture_store, operands(texture, given, stored)); });
    } else {
      // Without a branch the load can overlap with others.
      Value texel = b.apply(Op::texture_load, operands(texture, harmless, nullptr));
      b.return_(b.apply(Op::select, {b.zero(texel->type), texel, inside}));
    }
    return function;
  }

  /// The coordinates, the layer, and the level or the sample. The last two may be null.
  using Indices = std::array<Value, 3>;

  /// Gives whether all are in range, and brings each within it.
  static Value test(Builder& b, Value texture, Indices& indices) {
    auto& [at, layer, level] = indices;
    const bool has_levels = ir::has_levels(texture->type->texture);
    Value inside = nullptr;
    const auto limit = [&](Value& index, Op count, Values operands) {
      if (index == nullptr) return;
      Value last = b.apply(Op::subtract, {b.apply(count, std::move(operands)), b.word(1)});
      Value below = b.apply(Op::less_equal, {index, last});
      if (below->type->count > 1) below = b.apply(Op::all, {below});
      inside = inside == nullptr ? below : b.apply(Op::bit_and, {inside, below});
      index = b.apply(Op::min, {index, last});
    };
    limit(level, has_levels ? Op::texture_num_levels : Op::texture_num_samples, {texture});
    limit(layer, Op::texture_num_layers, {texture});
    limit(at, Op::texture_dimensions, has_levels ? Values{texture, level} : Values{texture});
    return inside;
  }

  static Values operands(Value texture, const Indices& indices, Value stored) {
    Values all{texture, indices[0], indices[1], indices[2], stored};
    std::erase(all, nullptr);
    return all;
  }

  void report(Builder& b, Value texture, const Indices& indices, Value span) const {
    const auto [at, layer, level] = indices;
    const auto axis = [&](u32 number) {
      if (number >= at->type->count) return b.word(0);
      return at->type->count == 1 ? at : b.part(at, number);
    };
    Value first = b.construct(span->type, {axis(0), axis(1)});
    Value rest = b.construct(
        span->type, {layer != nullptr ? layer : axis(2), level != nullptr ? level : b.word(0)});
    b.call(*paged_.report, {b.word(Fault::first_handle + texture->index()), span, first, rest});
  }

  Module& module_;
  const Paged& paged_;
  std::map<std::pair<u32, Op>, Function*> guards_;
};

}  // namespace

void guard_texels(Module& module, const Paged& paged) {
  if (module.handles.empty()) return;
  TexelGuard guard(module, paged);
  ir::rewrite(module, [&](Builder& b, Instruction& one) { return guard.redirect(b, one); });
}

}  // namespace quire::passes
