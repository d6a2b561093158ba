#include "syntax/reflect.hpp"

#include <algorithm>
#include <map>

#include "syntax/parser.hpp"
#include "syntax/semantics.hpp"

namespace quire::syntax {

namespace {

using Public = quire::Type;

quire::Scalar public_scalar(Scalar scalar) {
  using enum quire::Scalar;
  constexpr std::array scalars{none, none, boolean, i32, u32, i64, u64, f16, f32, f64};
  return scalars[static_cast<std::size_t>(scalar)];
}

class PublicTypes {
 public:
  std::shared_ptr<const Public> of(const Type* type) {
    if (type == nullptr) return nullptr;
    std::shared_ptr<const Public>& known = known_[type];
    if (!known) known = std::make_shared<Public>(describe(*type));
    return known;
  }

 private:
  Public describe(const Type& type) {
    Public result;
    result.name = type.name;
    result.bytes = type.bytes;
    result.alignment = type.alignment;
    if (type.is(Type::Kind::scalar) || type.is(Type::Kind::atomic)) {
      result.kind = Public::Kind::scalar;
      result.scalar = public_scalar(type.scalar);
    } else if (type.is(Type::Kind::structure)) {
      result.kind = Public::Kind::structure;
      result.scalar = of(type.members[0].type)->scalar;
      for (const Type::Member& member : type.members) {
        result.members.push_back({member.name, member.offset, of(member.type)});
        if (result.members.back().type->scalar != result.scalar) result.scalar = {};
      }
    } else if (type.stride != 0) {
      result.kind = type.is(Type::Kind::vector)   ? Public::Kind::vector
                    : type.is(Type::Kind::matrix) ? Public::Kind::matrix
                                                  : Public::Kind::array;
      result.element = of(type.element);
      result.scalar = result.element->scalar;
      result.count = type.count;
      result.stride = type.stride;
    }
    return result;
  }

  std::map<const Type*, std::shared_ptr<const Public>> known_;
};

Resource resource(const Decl& decl, PublicTypes& types) {
  const Symbol& symbol = *decl.symbol;
  const Type* array = symbol.type->runtime_array();
  return {.name = decl.name,
          .group = integer_attribute(decl, "group").value_or(0),
          .binding = integer_attribute(decl, "binding").value_or(0),
          .kind = symbol.space == Space::handle    ? Resource::Kind::opaque
                  : symbol.space == Space::uniform ? Resource::Kind::uniform
                  : symbol.writable                ? Resource::Kind::read_write
                                                   : Resource::Kind::read,
          .type = types.of(symbol.type),
          .array = types.of(array),
          .header_bytes = array != nullptr ? symbol.type->header_bytes() : 0};
}

Override override_of(const Decl& decl) {
  const Symbol& symbol = *decl.symbol;
  Override result{decl.name, integer_attribute(decl, "id"), public_scalar(symbol.type->scalar), {}};
  if (symbol.value) {
    result.value =
        convert(symbol.value->parts[0], symbol.type->scalar, Scalar::f64).value_or(Number{}).real;
  }
  return result;
}

EntryPoint entry_point(const Module& module, std::size_t place,
                       const std::vector<std::size_t>& resources) {
  const Decl& function = module.decls[place];
  const Attribute* size = function.attribute("workgroup_size");
  if (size == nullptr)
    module.source->fail(function.span, "'{}' needs @workgroup_size", function.name);

  EntryPoint entry;
  entry.name = function.name;
  entry.workgroup_size = {1, 1, 1};
  for (std::size_t axis = 0; axis < size->arguments.size(); ++axis) {
    entry.workgroup_size[axis] = static_cast<u32>(
        std::clamp<i64>(evaluate_integer(size->arguments[axis]).value_or(0), 0, u32_max));
  }
  const std::vector<bool> used = reachable(module, {place});
  for (const std::size_t resource : resources) {
    if (used[resource]) entry.resources.push_back(module.decls[resource].name);
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    const Symbol& symbol = *module.decls[i].symbol;
    if (used[i] && symbol.kind == Decl::Kind::override) entry.overrides.push_back(symbol.name);
    if (used[i] && symbol.space == Space::workgroup) {
      entry.workgroup_bytes += round_up(symbol.type->bytes, 16);
    }
  }
  return entry;
}

}  // namespace

std::vector<std::size_t> resource_places(const Module& module) {
  std::multimap<std::pair<std::optional<u32>, std::optional<u32>>, std::size_t> sorted;
  for (const Decl& decl : module.decls) {
    if (decl.symbol->space < Space::uniform) continue;
    sorted.emplace(std::pair(integer_attribute(decl, "group"), integer_attribute(decl, "binding")),
                   *decl.symbol->global);
  }
  std::vector<std::size_t> places;
  places.reserve(sorted.size());
  for (const auto& [numbers, place] : sorted) places.push_back(place);
  return places;
}

Reflection reflect(const Module& module) {
  Reflection reflection;
  PublicTypes types;
  const std::vector<std::size_t> resources = resource_places(module);
  for (const std::size_t place : resources) {
    reflection.resources.push_back(resource(module.decls[place], types));
  }
  for (const Decl& decl : module.decls) {
    if (decl.kind == Decl::Kind::override) reflection.overrides.push_back(override_of(decl));
    if (decl.kind == Decl::Kind::function && decl.attribute("compute") != nullptr) {
      reflection.entry_points.push_back(entry_point(module, *decl.symbol->global, resources));
    }
  }
  return reflection;
}

}  // namespace quire::syntax

namespace quire {

namespace {

void describe_members(const Type& type, u64 base, std::size_t depth, std::string& text) {
  if (type.kind == Type::Kind::array) return describe_members(*type.element, base, depth, text);
  for (const Type::Member& member : type.members) {
    text += fmt::format("\n  {:>6} {:>6}  {:{}}{}: {}", base + member.offset, member.type->bytes,
                        "", 2 * depth, member.name, member.type->name);
    describe_members(*member.type, base + member.offset, depth + 1, text);
  }
}

}  // namespace

std::string describe(const Type& type) {
  std::string members;
  describe_members(type, 0, 0, members);
  return fmt::format("{}: {}{}{}", type.name,
                     type.kind == Type::Kind::array ? fmt::format("stride {}", type.stride)
                                                    : fmt::format("{} bytes", type.bytes),
                     members.empty() ? "" : "\n  offset  bytes  member", members);
}

Reflection reflect(std::string_view source, std::string_view file) {
  syntax::Module module = syntax::parse(std::make_shared<syntax::Source>(source, file));
  syntax::resolve(module);
  return syntax::reflect(module);
}

}  // namespace quire
