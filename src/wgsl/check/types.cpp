#include "wgsl/check/types.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "wgsl/check/attributes.hpp"
#include "wgsl/check/directives.hpp"
#include "wgsl/check/expressions.hpp"
#include "wgsl/check/interface.hpp"
#include "wgsl/check/operands.hpp"
#include "wgsl/check/predeclared.hpp"
#include "wgsl/check/tolerated.hpp"

namespace quire::wgsl::check {

namespace {

/// The text of what should be an enumerant, or else something that is not one.
std::string_view enumerant(const Context& context, const Expression& word) {
  return context.module.source().text(word.span);
}

void require_template_list(const Context& context, const Expression& spelled, std::size_t least,
                           std::size_t most) {
  const std::size_t count = spelled.operands.size();
  if (count >= least && count <= most) return;
  if (most == 0) context.fail(spelled.span, "'{}' takes no template list", spelled.text);
  context.fail(spelled.span, "'{}' takes {}{} template argument{}, not {}", spelled.text, least,
               most > least ? fmt::format(" or {}", most) : "", most > 1 ? "s" : "", count);
}

/// Whether a struct or an array could have it as a part that is not the last.
bool is_sized_data(const Type& type) {
  return !type.is_pointer() && !type.is_handle() && type.runtime_array() == nullptr;
}

/// The template argument of a vector, a matrix, an atomic or a sampled texture.
Scalar component_of(Context& context, const Expression& spelled, bool (*fits)(Scalar)) {
  require_template_list(context, spelled, 1, 1);
  const Type* given = check_type(context, spelled.operands[0]);
  if (!given->is(Type::Kind::scalar) || !fits(given->scalar)) {
    context.fail(spelled.operands[0].span, "'{}' cannot hold {}", spelled.text, given->name);
  }
  return given->scalar;
}

const Type* numeric_type(Context& context, const Expression& spelled, const TypeName& name) {
  const bool is_matrix = name.kind == Type::Kind::matrix;
  if (name.scalar) {
    require_template_list(context, spelled, 0, 0);
    require_scalar(context, *name.scalar, spelled);
  }
  const Scalar scalar = name.scalar ? *name.scalar
                        : is_matrix ? component_of(context, spelled, ir::is_float)
                                    : component_of(context, spelled, [](Scalar) { return true; });
  return is_matrix ? context.types().matrix(scalar, name.count, name.rows)
                   : context.types().vector(scalar, name.count);
}

const Type* atomic_type(Context& context, const Expression& spelled) {
  const Scalar scalar =
      component_of(context, spelled, [](Scalar s) { return is_integer(s) || s == Scalar::f32; });
  if (scalar == Scalar::f32) require_our_extensions(context, spelled.span, "atomic<f32>");
  return context.types().atomic(context.scalar(scalar));
}

/// Two override-sized arrays are one type only if their counts name one override. Without `strict`
/// it is enough that they are spelled alike.
u32 identity_of_count(Context& context, const Expression& count) {
  if (count.is(Expression::Kind::name)) return count.declaration->id;
  std::string key(context.module.source().text(count.span));
  std::erase(key, ' ');
  if (context.options.strict) key = std::to_string(count.span.begin);
  const auto next = context.names.declaration_count + static_cast<u32>(context.array_counts.size());
  return context.array_counts.emplace(key, next).first->second;
}

const Type* array_type(Context& context, const Expression& spelled) {
  require_template_list(context, spelled, 1, 2);
  const Type* element = check_type(context, spelled.operands[0]);
  if (!is_sized_data(*element)) {
    context.fail(spelled.operands[0].span, "an array cannot hold '{}'", element->name);
  }
  if (spelled.operands.size() == 1) return context.types().runtime_array(element);

  // The count is part of a type, so `&&` and `||` do not skip it.
  const Scoped evaluated(context.evaluation, {});
  const Operand count = early_value(context, spelled.operands[1], Phase::override);
  if (!count.type->is_integer_scalar()) {
    context.fail(count.span, "an array's count must be an integer, not {}", count.type->name);
  }
  const std::optional known = known_integer(count);
  const bool fits = known && *known >= 1 && std::cmp_less_equal(*known, u32_max);
  if (!fits && (known || count.phase == Phase::constant)) {
    const std::string message = fmt::format("an array's count must be a constant from 1 to {}{}",
                                            u32_max, known ? fmt::format(", not {}", *known) : "");
    if (count.phase == Phase::constant) context.fail(count.span, "{}", message);
    context.evaluation_fault(count.phase, count.span, message);
  }
  const u32 length = fits ? static_cast<u32>(*known) : 0;
  if (count.phase == Phase::constant) return context.types().array(element, length);
  return context.types().override_sized_array(element, length,
                                              identity_of_count(context, spelled.operands[1]),
                                              context.module.source().text(count.span));
}

const Type* pointer_type(Context& context, const Expression& spelled) {
  require_template_list(context, spelled, 2, 3);
  const std::vector<Expression>& arguments = spelled.operands;
  const Memory memory =
      check_memory(context, arguments[0], arguments.size() == 3 ? &arguments[2] : nullptr);
  const Type* stored = memory.space == Space::workgroup ? check_any_type(context, arguments[1])
                                                        : check_type(context, arguments[1]);
  const bool has_own_count = arguments[1].operands.size() == 2 && stored->override_sized &&
                             !arguments[1].operands[1].is(Expression::Kind::name);
  if (has_own_count && !context.options.strict) {
    context.diagnostics.warn(
        Cause::override_sized_array,
        {{arguments[1].span, "in WGSL no other array has this type; give it an alias"}});
  }
  stored = check_storable(context, stored, memory, spelled.span);
  return context.types().pointer(memory.space, stored, memory.access);
}

const Type* texture_type(Context& context, const Expression& spelled, ir::Texture texture) {
  if (texture.kind == ir::Texture::Kind::sampled) {
    texture.channel = component_of(context, spelled, [](Scalar s) {
      return s == Scalar::f32 || s == Scalar::i32 || s == Scalar::u32;
    });
  } else if (texture.kind == ir::Texture::Kind::storage) {
    require_template_list(context, spelled, 2, 2);
    const std::string_view format = enumerant(context, spelled.operands[0]);
    if (!set_texel_format(texture, format)) {
      context.fail(spelled.operands[0].span, "'{:.60}' is not a texel format", format);
    }
    const std::optional access = access_named(enumerant(context, spelled.operands[1]));
    if (!access) context.fail(spelled.operands[1].span, "expected 'read', 'write' or 'read_write'");
    texture.access = *access;
  } else {
    require_template_list(context, spelled, 0, 0);
  }
  return context.types().texture(texture);
}

const Type* predeclared(Context& context, const Expression& spelled, const TypeName& name) {
  switch (name.kind) {
    case Type::Kind::array: return array_type(context, spelled);
    case Type::Kind::atomic: return atomic_type(context, spelled);
    case Type::Kind::pointer: return pointer_type(context, spelled);
    case Type::Kind::texture: return texture_type(context, spelled, name.texture);
    case Type::Kind::sampler:
    case Type::Kind::comparison_sampler:
      require_template_list(context, spelled, 0, 0);
      return context.types().sampler(name.kind == Type::Kind::comparison_sampler);
    default: return numeric_type(context, spelled, name);
  }
}

ir::Types::Field check_member(Context& context, const Declaration& member) {
  using enum Attribute::Kind;
  check_placement(context, member.attributes,
                  {align, size, builtin, location, blend_src, interpolate, invariant}, "a member");
  const Type* type = check_type(context, *member.type);
  check_stage_attributes(context, member.attributes, *type);

  const std::optional alignment = integer_attribute(context, member.attributes, align);
  if (alignment && !std::has_single_bit(*alignment)) {
    context.diagnostics.fail_if_used(find(member.attributes, align)->span,
                                     "@align needs a power of 2, not {}", *alignment);
  } else if (alignment && *alignment < type->alignment) {
    context.diagnostics.fail_if_used(find(member.attributes, align)->span,
                                     "@align({}) is below the {} bytes that {} needs", *alignment,
                                     type->alignment, type->name);
  }
  const std::optional bytes = integer_attribute(context, member.attributes, size);
  if (bytes && type->runtime_sized) {
    context.diagnostics.tolerate(Cause::attribute, find(member.attributes, size)->span,
                                 "@size cannot be put on a runtime-sized array");
  } else if (bytes && *bytes < type->bytes) {
    context.diagnostics.fail_if_used(find(member.attributes, size)->span,
                                     "@size({}) is below the {} bytes of {}", *bytes, type->bytes,
                                     type->name);
  }
  return {std::string(member.name), type, alignment.value_or(0), bytes.value_or(0)};
}

bool holds_array(const Type& type) {
  return type.is(Type::Kind::array) || std::ranges::any_of(type.members, [](const Type::Member& m) {
           return holds_array(*m.type);
         });
}

}  // namespace

const Type* check_any_type(Context& context, const Expression& spelled) {
  if (!spelled.is(Expression::Kind::name)) context.fail(spelled.span, "expected a type");
  if (const Declaration* declared = spelled.declaration) {
    if (!declared->is(Declaration::Kind::alias) && !declared->is(Declaration::Kind::struct_)) {
      context.fail(spelled.span, "'{}' is not a type", spelled.text);
    }
    require_template_list(context, spelled, 0, 0);
    return context.symbols[declared->id].meaning.type;
  }
  const std::optional name = predeclared_type(spelled.text);
  if (!name) context.fail(spelled.span, "unknown type '{}'", spelled.text);
  return within_limits(context, predeclared(context, spelled, *name), spelled.span);
}

const Type* check_type(Context& context, const Expression& spelled) {
  const Type* type = check_any_type(context, spelled);
  if (!type->override_sized) return type;
  context.fail(spelled.span, "an override can size only a whole var<workgroup>; use a const");
}

const Type* check_struct(Context& context, const Declaration& declaration) {
  if (declaration.fields.empty()) context.fail(declaration.span, "a struct needs a member");
  std::vector<ir::Types::Field> fields;
  std::unordered_set<std::string_view> names;
  for (const Declaration& member : declaration.fields) {
    if (!names.insert(member.name).second) {
      context.fail(member.span, "'{}' has two members named '{}'", declaration.name, member.name);
    }
    const Type* type = fields.emplace_back(check_member(context, member)).type;
    if (!is_sized_data(*type) && !(type->runtime_sized && &member == &declaration.fields.back())) {
      context.fail(member.span, "a struct cannot hold {} here", type->name);
    }
  }
  const Type* type = context.types().structure(std::string(declaration.name), fields);
  context.structs.emplace(type, &declaration);
  return within_limits(context, type, declaration.span);
}

const Type* within_limits(const Context& context, const Type* type, Span span) {
  const auto check = [&](u64 amount, u64 most, std::string_view unit) {
    if (amount <= most) return;
    context.fail(span, "this type has {} {}, over the limit of {}", amount, unit, most);
  };
  check(type->depth, ir::limit::type_depth, "levels");
  check(type->parts, ir::limit::type_parts, "members in all");
  check(type->bytes, ir::limit::type_bytes, "bytes");
  check(type->name.size(), ir::limit::name_bytes, "bytes in its name");
  return type;
}

Memory check_memory(const Context& context, const Expression& space, const Expression* access) {
  const std::optional found = address_space_named(enumerant(context, space));
  if (!found) {
    context.fail(space.span, "'{:.60}' is not an address space of WGSL", enumerant(context, space));
  }
  if (access == nullptr) {
    return {*found, is_resource(*found) ? ir::Access::read : ir::Access::read_write};
  }
  const std::optional mode = access_named(enumerant(context, *access));
  if (*found != Space::storage || !mode || *mode == ir::Access::write) {
    context.fail(access->span, "only storage takes an access mode, 'read' or 'read_write'");
  }
  return {*found, *mode};
}

const Type* check_storable(Context& context, const Type* type, Memory memory, Span span) {
  const auto refuse = [&](std::string_view why) {
    context.diagnostics.fail_if_used(span, "{} memory cannot hold {}: {}", name_of(memory.space),
                                     type->name, why);
  };
  if (type->is_pointer() || type->is_handle()) {
    context.fail(span, "{} memory cannot hold {}", name_of(memory.space), type->name);
  }
  if (is_resource(memory.space) && type->has(Scalar::boolean)) {
    refuse("a bool cannot be shared with the host; use u32");
  }
  if (memory.space == Space::storage) {
    return memory.access == ir::Access::read ? without_read_only_atomics(context, type, span)
                                             : type;
  }
  if (type->runtime_array() != nullptr) refuse("a runtime-sized array must be in storage");
  if (type->has_atomic && memory.space != Space::workgroup) {
    refuse("an atomic must be in storage or workgroup memory");
  }
  if (memory.space == Space::immediate && holds_array(*type)) refuse("it takes no arrays");
  return type;
}

}  // namespace quire::wgsl::check
