#include "syntax/types.hpp"

#include <algorithm>

namespace quire::syntax {

namespace {

bool made_of_scalar(const Type* type) {
  while (type->is(Type::Kind::array)) type = type->element;
  return type->is_numeric();
}

/// What any type that holds `element` starts from.
Type holding(Type::Kind kind, const Type* element, std::string name) {
  return {.kind = kind,
          .name = std::move(name),
          .scalar = element->scalar,
          .element = element,
          .bytes = element->bytes,
          .alignment = element->alignment,
          .has_atomic = element->has_atomic,
          .depth = element->depth + 1,
          .parts = element->parts,
          .scalar_count = element->scalar_count};
}

Type repeating(Type::Kind kind, const Type* element, u32 count, std::string name) {
  Type type = holding(kind, element, std::move(name));
  type.count = count;
  type.stride = round_up(element->bytes, element->alignment);
  type.bytes = checked_product(type.stride, std::max(count, 1U));
  type.scalar_count *= count;
  return type;
}

}  // namespace

const Type::Member* Type::member(std::string_view wanted) const {
  const auto found = std::ranges::find(members, wanted, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

const Type* Type::runtime_array() const {
  const Type* last = members.empty() ? this : members.back().type;
  return last->runtime_sized ? last : nullptr;
}

Types::Types() {
  constexpr std::array names{"integer", "float", "bool", "i32", "u32",
                             "i64",     "u64",   "f16",  "f32", "f64"};
  constexpr std::array<u64, 10> sizes{8, 8, 4, 4, 4, 8, 8, 2, 4, 8};
  all_.push_back({.name = "unknown"});
  for (std::size_t s = 0; s < names.size(); ++s) {
    const Type* scalar = &all_.emplace_back(Type{.kind = Type::Kind::scalar,
                                                 .name = names[s],
                                                 .scalar = static_cast<Scalar>(s),
                                                 .count = 1,
                                                 .bytes = sizes[s],
                                                 .alignment = sizes[s],
                                                 .scalar_count = 1});
    vectors_[s][0] = scalar;
    for (u32 n = 2; n <= 4; ++n) {
      Type vector = repeating(Type::Kind::vector, scalar, n, fmt::format("vec{}<{}>", n, names[s]));
      vector.alignment = sizes[s] * (n == 2 ? 2 : 4);
      vectors_[s][n - 1] = &all_.emplace_back(std::move(vector));
    }
  }
}

const Type* Types::intern(Type type) {
  const auto [place, added] = interned_.try_emplace({type.element, type.name});
  if (added) place->second = &all_.emplace_back(std::move(type));
  return place->second;
}

const Type* Types::vector(Scalar scalar, u32 count) const {
  return vectors_[static_cast<std::size_t>(scalar)][count - 1];
}

const Type* Types::matrix(Scalar scalar, u32 columns, u32 rows) {
  return intern(repeating(Type::Kind::matrix, vector(scalar, rows), columns,
                          fmt::format("mat{}x{}<{}>", columns, rows, this->scalar(scalar)->name)));
}

const Type* Types::array(const Type* element, u32 count, const std::string& count_text) {
  if (element == unknown()) return element;
  Type type = repeating(
      Type::Kind::array, element, count,
      fmt::format("array<{}{}{}>", element->name, count_text.empty() ? "" : ", ", count_text));
  type.runtime_sized = count_text.empty();
  return intern(std::move(type));
}

const Type* Types::atomic(const Type* element) {
  Type type = holding(Type::Kind::atomic, element, fmt::format("atomic<{}>", element->name));
  type.has_atomic = true;
  return intern(std::move(type));
}

const Type* Types::pointer(Space space, const Type* element, bool writable) {
  const char* access = space != Space::storage ? "" : writable ? ", read_write" : ", read";
  return intern({.kind = Type::Kind::pointer,
                 .name = fmt::format("ptr<{}, {}{}>", name_of(space), element->name, access),
                 .element = element,
                 .space = space,
                 .writable = writable,
                 .depth = element->depth + 1});
}

const Type* Types::handle(const std::string& name) {
  return intern({.kind = Type::Kind::handle, .name = name});
}

const Type* Types::structure(const std::string& name, const std::vector<Field>& fields) {
  Type type{.kind = Type::Kind::structure, .name = name, .parts = 0};
  for (const Field& field : fields) {
    const u64 alignment = field.alignment != 0 ? field.alignment : field.type->alignment;
    const u64 offset = round_up(type.bytes, alignment);
    type.members.push_back({field.name, field.type, offset});
    type.bytes = offset + std::max(field.bytes, field.type->bytes);
    type.alignment = std::max(type.alignment, alignment);
    type.has_atomic |= field.type->has_atomic;
    type.depth = std::max(type.depth, field.type->depth + 1);
    type.parts += field.type->parts;
    type.scalar_count += field.type->scalar_count;
  }
  type.bytes = round_up(type.bytes, type.alignment);
  return &all_.emplace_back(std::move(type));
}

const Type* Types::with_scalar(const Type* type, Scalar scalar) {
  if (type->scalar == scalar || !made_of_scalar(type)) return type;
  if (type->is(Type::Kind::matrix)) return matrix(scalar, type->count, type->element->count);
  if (!type->is(Type::Kind::array)) return vector(scalar, type->count);
  return array(with_scalar(type->element, scalar), type->count, std::to_string(type->count));
}

const Type* Types::concrete(const Type* type) {
  if (!is_abstract(type->scalar)) return type;
  return with_scalar(type, type->scalar == Scalar::abstract_int ? Scalar::i32 : Scalar::f32);
}

bool Types::converts(const Type* from, const Type* to) {
  if (from == to || from == unknown() || to == unknown()) return true;
  if (from->is(Type::Kind::handle) && to->is(Type::Kind::handle)) return true;
  // Each call of a builtin that returns a struct makes that struct anew.
  if (from->name.starts_with("__")) return from->name == to->name;
  return is_abstract(from->scalar) && common_scalar(from->scalar, to->scalar) == to->scalar &&
         with_scalar(from, to->scalar) == to;
}

std::optional<Scalar> common_scalar(Scalar a, Scalar b) {
  if (a > b) std::swap(a, b);
  const bool converts = a == b || (a == Scalar::abstract_int && b != Scalar::boolean) ||
                        (a == Scalar::abstract_float && is_float(b));
  return converts ? std::optional(b) : std::nullopt;
}

std::string_view name_of(Space space) {
  constexpr std::array names{"function", "private", "workgroup", "uniform", "storage", "handle"};
  return names[static_cast<std::size_t>(space)];
}

}  // namespace quire::syntax
