#include "ir/types.hpp"

#include <algorithm>

namespace quire::ir {

namespace {

using Kind = Type::Kind;

/// What any type that holds `element` starts from.
Type holding(Kind kind, const Type* element, std::string name) {
  return {.kind = kind,
          .name = std::move(name),
          .scalar = element->scalar,
          .element = element,
          .bytes = element->bytes,
          .alignment = element->alignment,
          .depth = element->depth + 1,
          .parts = element->parts,
          .scalar_count = element->scalar_count,
          .is_constructible = element->is_constructible,
          .has_atomic = element->has_atomic,
          .scalars = element->scalars};
}

Type repeating(Kind kind, const Type* element, u32 count, std::string name) {
  Type type = holding(kind, element, std::move(name));
  type.count = count;
  type.stride = round_up(element->bytes, element->alignment);
  type.bytes = checked_product(type.stride, std::max(count, 1U));
  type.scalar_count *= count;
  return type;
}

Type laid_out(const std::string& name, const std::vector<Types::Field>& fields) {
  Type type{.kind = Kind::structure, .name = name, .parts = 0, .is_constructible = true};
  for (const Types::Field& field : fields) {
    const u64 alignment = field.alignment != 0 ? field.alignment : field.type->alignment;
    const u64 offset = round_up(type.bytes, alignment);
    type.members.push_back({field.name, field.type, offset});
    type.bytes = offset + std::max(field.bytes, field.type->bytes);
    type.alignment = std::max(type.alignment, alignment);
    type.depth = std::max(type.depth, field.type->depth + 1);
    type.parts += field.type->parts;
    type.scalar_count += field.type->scalar_count;
    type.is_constructible &= field.type->is_constructible;
    type.has_atomic |= field.type->has_atomic;
    type.scalars |= field.type->scalars;
  }
  type.bytes = round_up(type.bytes, type.alignment);
  return type;
}

std::string spelling_of(const Texture& texture, std::string_view channel) {
  if (texture.kind == Texture::Kind::external) return "texture_external";
  constexpr std::array kinds{"", "depth_", "storage_"};
  constexpr std::array shapes{"1d", "2d", "3d", "cube"};
  const std::string name =
      fmt::format("texture_{}{}{}{}", kinds[static_cast<std::size_t>(texture.kind)],
                  texture.multisampled ? "multisampled_" : "",
                  shapes[static_cast<std::size_t>(texture.shape)], texture.arrayed ? "_array" : "");
  switch (texture.kind) {
    case Texture::Kind::sampled: return fmt::format("{}<{}>", name, channel);
    case Texture::Kind::storage:
      return fmt::format("{}<{}, {}>", name, texture.format, name_of(texture.access));
    default: return name;
  }
}

}  // namespace

std::string_view name_of(Space space) {
  constexpr std::array names{"function", "private", "workgroup", "immediate",
                             "uniform",  "storage", "handle"};
  return names[static_cast<std::size_t>(space)];
}

std::string_view name_of(Access access) {
  constexpr std::array names{"read", "write", "read_write"};
  return names[static_cast<std::size_t>(access)];
}

u64 Type::scalars_before(u32 index) const {
  if (members.empty()) return index * element->scalar_count;
  u64 before = 0;
  for (u32 i = 0; i < index; ++i) before += members[i].type->scalar_count;
  return before;
}

std::optional<u32> Type::member_named(std::string_view wanted) const {
  const auto found = std::ranges::find(members, wanted, &Member::name);
  if (found == members.end()) return std::nullopt;
  return static_cast<u32>(found - members.begin());
}

const Type* Type::runtime_array() const {
  const Type* last = members.empty() ? this : members.back().type;
  return last->runtime_sized ? last : nullptr;
}

Types::Types() {
  constexpr std::array names{"integer", "float", "bool", "i32", "u32",
                             "i64",     "u64",   "f16",  "f32", "f64"};
  constexpr std::array<u64, 10> sizes{8, 8, 4, 4, 4, 8, 8, 2, 4, 8};
  for (std::size_t s = 0; s < names.size(); ++s) {
    const Type* scalar = &all_.emplace_back(Type{.name = names[s],
                                                 .scalar = static_cast<Scalar>(s),
                                                 .count = 1,
                                                 .bytes = sizes[s],
                                                 .alignment = sizes[s],
                                                 .scalar_count = 1,
                                                 .is_constructible = true,
                                                 .scalars = 1U << s});
    vectors_[s][0] = scalar;
    for (u32 n = 2; n <= 4; ++n) {
      Type vector = repeating(Kind::vector, scalar, n, fmt::format("vec{}<{}>", n, names[s]));
      vector.alignment = sizes[s] * (n == 2 ? 2 : 4);
      vectors_[s][n - 1] = &all_.emplace_back(std::move(vector));
    }
  }
}

const Type* Types::intern(Kind kind, const Type* element, u64 key, auto&& make) {
  const Type*& known = interned_[{kind, element, key}];
  if (known == nullptr) known = &all_.emplace_back(make());
  return known;
}

const Type* Types::matrix(Scalar scalar, u32 columns, u32 rows) {
  const Type* column = vector(scalar, rows);
  return intern(Kind::matrix, column, columns, [&] {
    return repeating(Kind::matrix, column, columns,
                     fmt::format("mat{}x{}<{}>", columns, rows, column->element->name));
  });
}

const Type* Types::array(const Type* element, u32 count) {
  return intern(Kind::array, element, count, [&] {
    return repeating(Kind::array, element, count,
                     fmt::format("array<{}, {}>", element->name, count));
  });
}

const Type* Types::runtime_array(const Type* element) {
  return intern(Kind::array, element, 0, [&] {
    Type type = repeating(Kind::array, element, 0, fmt::format("array<{}>", element->name));
    type.runtime_sized = true;
    type.is_constructible = false;
    return type;
  });
}

const Type* Types::override_sized_array(const Type* element, u32 count, u32 identity,
                                        std::string_view count_text) {
  return intern(Kind::array, element, u32_max + 1 + identity, [&] {
    Type type = repeating(Kind::array, element, count,
                          fmt::format("array<{}, {}>", element->name, count_text));
    type.override_sized = true;
    type.is_constructible = false;
    return type;
  });
}

const Type* Types::atomic(const Type* element) {
  return intern(Kind::atomic, element, 0, [&] {
    Type type = holding(Kind::atomic, element, fmt::format("atomic<{}>", element->name));
    type.has_atomic = true;
    type.is_constructible = false;
    return type;
  });
}

const Type* Types::pointer(Space space, const Type* element, Access access) {
  const u64 key = static_cast<u64>(space) << 8 | static_cast<u64>(access);
  return intern(Kind::pointer, element, key, [&] {
    const std::string mode = space == Space::storage ? fmt::format(", {}", name_of(access)) : "";
    return Type{.kind = Kind::pointer,
                .name = fmt::format("ptr<{}, {}{}>", name_of(space), element->name, mode),
                .element = element,
                .space = space,
                .access = access,
                .depth = element->depth + 1,
                .scalars = element->scalars};
  });
}

const Type* Types::texture(const Texture& texture) {
  std::string name = spelling_of(texture, scalar(texture.channel)->name);
  const Type*& known = handles_[name];
  if (known != nullptr) return known;
  return known = &all_.emplace_back(
             Type{.kind = Kind::texture, .name = std::move(name), .texture = texture});
}

const Type* Types::sampler(bool comparison) {
  const Kind kind = comparison ? Kind::comparison_sampler : Kind::sampler;
  return intern(kind, nullptr, 0, [&] {
    return Type{.kind = kind, .name = comparison ? "sampler_comparison" : "sampler"};
  });
}

const Type* Types::structure(const std::string& name, const std::vector<Field>& fields) {
  return &all_.emplace_back(laid_out(name, fields));
}

const Type* Types::builtin_result(u64 key, std::string_view function,
                                  const std::vector<Field>& fields) {
  const Type* first = fields[0].type;
  return intern(Kind::structure, first, key, [&] {
    const std::string shape = first->count > 1 ? fmt::format("vec{}_", first->count) : "";
    Type type = laid_out(
        fmt::format("__{}_result_{}{}", function, shape, scalar(first->scalar)->name), fields);
    type.scalar = first->scalar;
    type.is_builtin_result = true;
    return type;
  });
}

const Type* Types::frexp_result(const Type* fraction) {
  const Scalar exponent = is_abstract(fraction->scalar) ? Scalar::abstract_int : Scalar::i32;
  return builtin_result(0, "frexp",
                        {{"fract", fraction}, {"exp", vector(exponent, fraction->count)}});
}

const Type* Types::modf_result(const Type* fraction) {
  return builtin_result(1, "modf", {{"fract", fraction}, {"whole", fraction}});
}

const Type* Types::exchange_result(const Type* value) {
  return builtin_result(2, "atomic_compare_exchange",
                        {{"old_value", value}, {"exchanged", scalar(Scalar::boolean)}});
}

const Type* Types::with_scalar(const Type* type, Scalar scalar) {
  if (type->scalar == scalar) return type;
  switch (type->kind) {
    case Kind::scalar:
    case Kind::vector: return vector(scalar, type->count);
    case Kind::matrix: return matrix(scalar, type->count, type->element->count);
    case Kind::array: return array(with_scalar(type->element, scalar), type->count);
    default: break;
  }
  if (!type->is_builtin_result || !is_float(type->scalar)) return type;
  const Type* fraction = with_scalar(type->part(0), scalar);
  return type == modf_result(type->part(0)) ? modf_result(fraction) : frexp_result(fraction);
}

const Type* Types::concrete(const Type* type) {
  if (!is_abstract(type->scalar)) return type;
  return with_scalar(type, type->scalar == Scalar::abstract_int ? Scalar::i32 : Scalar::f32);
}

bool Types::converts(const Type* from, const Type* to) {
  return from == to ||
         (is_abstract(from->scalar) && common_scalar(from->scalar, to->scalar) == to->scalar &&
          with_scalar(from, to->scalar) == to);
}

std::optional<Scalar> common_scalar(Scalar a, Scalar b) {
  if (a > b) std::swap(a, b);
  const bool converts = a == b || (a == Scalar::abstract_int && b != Scalar::boolean) ||
                        (a == Scalar::abstract_float && is_float(b));
  return converts ? std::optional(b) : std::nullopt;
}

bool has_uniform_layout(const Type& type) {
  if (type.is(Kind::array)) return type.stride % 16 == 0 && has_uniform_layout(*type.element);
  u64 earliest = 0;
  for (const Type::Member& member : type.members) {
    const bool is_aggregate = member.type->is(Kind::array) || member.type->is(Kind::structure);
    if (member.offset < earliest || (is_aggregate && member.offset % 16 != 0) ||
        !has_uniform_layout(*member.type)) {
      return false;
    }
    if (is_aggregate) earliest = member.offset + round_up(member.type->bytes, 16);
  }
  return true;
}

}  // namespace quire::ir
