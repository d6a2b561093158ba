#include "wgsl/check/reflection.hpp"

#include "support/textures.hpp"
#include "wgsl/constants/evaluate.hpp"

namespace quire::wgsl::check {

namespace {

using PublicType = quire::Type;

quire::Scalar public_scalar(Scalar scalar) {
  using enum quire::Scalar;
  constexpr std::array scalars{none, none, boolean, i32, u32, i64, u64, f16, f32, f64};
  return scalars[static_cast<std::size_t>(scalar)];
}

class PublicTypes {
 public:
  std::shared_ptr<const PublicType> of(const Type* type) {
    if (type == nullptr) return nullptr;
    std::shared_ptr<const PublicType>& known = known_[type];
    if (!known) known = std::make_shared<PublicType>(translate(*type));
    return known;
  }

 private:
  PublicType translate(const Type& type) {
    PublicType result;
    result.name = type.name;
    result.bytes = type.bytes;
    result.alignment = type.alignment;
    if (type.is(Type::Kind::scalar) || type.is(Type::Kind::atomic)) {
      result.kind = PublicType::Kind::scalar;
      result.scalar = public_scalar(type.scalar);
    } else if (type.is(Type::Kind::structure)) {
      result.kind = PublicType::Kind::structure;
      result.scalar = of(type.members[0].type)->scalar;
      for (const Type::Member& member : type.members) {
        result.members.push_back({member.name, member.offset, of(member.type)});
        if (result.members.back().type->scalar != result.scalar) result.scalar = {};
      }
    } else if (!type.is_handle()) {
      result.kind = type.is(Type::Kind::vector)   ? PublicType::Kind::vector
                    : type.is(Type::Kind::matrix) ? PublicType::Kind::matrix
                                                  : PublicType::Kind::array;
      result.element = of(type.element);
      result.scalar = result.element->scalar;
      result.count = type.count;
      result.stride = type.stride;
    }
    return result;
  }

  std::map<const Type*, std::shared_ptr<const PublicType>> known_;
};

HandleType reflect_handle(const Type& type) {
  using enum HandleType::Kind;
  if (!type.is(Type::Kind::texture))
    return {type.is(Type::Kind::sampler) ? sampler : comparison_sampler};
  const ir::Texture& texture = type.texture;
  constexpr std::array plain{Dimension::d1, Dimension::d2, Dimension::d3, Dimension::cube};
  HandleType handle{.dimension = plain[static_cast<std::size_t>(texture.shape)],
                    .channel = texture.kind == ir::Texture::Kind::depth ? Channel::depth
                               : texture.channel == Scalar::f32         ? Channel::f32
                               : texture.channel == Scalar::i32         ? Channel::i32
                                                                        : Channel::u32,
                    .multisampled = texture.multisampled,
                    .use = use::sampled};
  if (texture.arrayed) {
    handle.dimension =
        handle.dimension == Dimension::cube ? Dimension::cube_array : Dimension::d2_array;
  }
  if (texture.kind == ir::Texture::Kind::storage) {
    constexpr std::array uses{use::storage_read, use::storage, use::storage_read_write};
    handle.kind = storage;
    handle.format = find_format(texture.format);
    handle.use = uses[static_cast<std::size_t>(texture.access)];
  }
  return handle;
}

Resource reflect_resource(const Context& context, u32 id, PublicTypes& types) {
  const Global& global = context.globals[id];
  ir::Value variable = context.symbols[id].meaning.value;
  const Type* array = global.stored->runtime_array();
  return {.name = variable->name,
          .group = global.group,
          .binding = global.binding,
          .kind = global.space == Space::handle                ? Resource::Kind::opaque
                  : global.space != Space::storage             ? Resource::Kind::uniform
                  : variable->type->access == ir::Access::read ? Resource::Kind::read
                                                               : Resource::Kind::read_write,
          .type = types.of(global.stored),
          .array = types.of(array),
          .header_bytes = array != nullptr ? global.stored->header_bytes() : 0,
          .handle = global.stored->is_handle()
                        ? std::make_shared<HandleType>(reflect_handle(*global.stored))
                        : nullptr};
}

Override reflect_override(const Context& context, const Declaration& declaration) {
  const Operand& meaning = context.symbols[declaration.id].meaning;
  Override result{std::string(declaration.name),
                  context.globals[declaration.id].override_id,
                  public_scalar(meaning.type->scalar),
                  {}};
  if (meaning.known)
    result.value = convert(*meaning.known, context.scalar(Scalar::f64)).scalars[0].real;
  return result;
}

}  // namespace

Reflection reflect_globals(const Context& context, std::span<const u32> resources) {
  Reflection reflection;
  PublicTypes types;
  for (const u32 id : resources)
    reflection.resources.push_back(reflect_resource(context, id, types));
  for (const Declaration& declaration : context.declarations()) {
    if (declaration.is(Declaration::Kind::override)) {
      reflection.overrides.push_back(reflect_override(context, declaration));
    }
  }
  return reflection;
}

EntryPoint reflect_entry_point(const Context& context, const Declaration& entry,
                               const std::vector<bool>& reached, std::span<const u32> resources) {
  constexpr u64 workgroup_granule_bytes = 16;
  EntryPoint result;
  result.name = entry.name;
  result.workgroup_size = context.globals[entry.id].workgroup_size;
  for (const u32 id : resources) result.resources.emplace_back(context.declarations()[id].name);
  for (u32 id = 0; id < reached.size(); ++id) {
    if (!reached[id]) continue;
    const Declaration& declaration = context.declarations()[id];
    if (declaration.is(Declaration::Kind::override))
      result.overrides.emplace_back(declaration.name);
    if (context.globals[id].space == Space::workgroup) {
      result.workgroup_bytes +=
          round_up(context.globals[id].stored->bytes, workgroup_granule_bytes);
    }
  }
  return result;
}

}  // namespace quire::wgsl::check
