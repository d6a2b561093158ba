#include "wgsl/check/predeclared.hpp"

#include <unordered_map>

#include "support/formats.hpp"

namespace quire::wgsl::check {

namespace {

class TypeNames {
 public:
  TypeNames() {
    using enum ir::Scalar;
    for (const auto& [name, scalar] : {std::pair{"bool", boolean},
                                       {"i32", i32},
                                       {"u32", u32},
                                       {"i64", i64},
                                       {"u64", u64},
                                       {"f16", f16},
                                       {"f32", f32},
                                       {"f64", f64}}) {
      add(name, {.scalar = scalar});
    }
    add_vectors_and_matrices("", std::nullopt);
    for (const auto& [suffix, scalar] : {std::pair{"i", i32}, {"u", u32}, {"h", f16}, {"f", f32}}) {
      add_vectors_and_matrices(suffix, scalar);
    }
    for (const auto& [name, kind] : {std::pair{"array", Kind::array},
                                     {"atomic", Kind::atomic},
                                     {"ptr", Kind::pointer},
                                     {"sampler", Kind::sampler},
                                     {"sampler_comparison", Kind::comparison_sampler}}) {
      add(name, {kind});
    }
    add_textures();
  }

  [[nodiscard]] std::optional<TypeName> find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  using Kind = ir::Type::Kind;

  void add(std::string name, const TypeName& meaning) {
    by_name_.emplace(names_.emplace_back(std::move(name)), meaning);
  }

  void add_vectors_and_matrices(std::string_view suffix, std::optional<ir::Scalar> scalar) {
    for (u32 count = 2; count <= 4; ++count) {
      add(fmt::format("vec{}{}", count, suffix), {Kind::vector, scalar, count});
      for (u32 rows = 2; rows <= 4 && (!scalar || is_float(*scalar)); ++rows) {
        add(fmt::format("mat{}x{}{}", count, rows, suffix), {Kind::matrix, scalar, count, rows});
      }
    }
  }

  void add_textures() {
    using enum ir::Texture::Kind;
    using enum ir::Texture::Shape;
    const auto add_texture = [&](std::string_view prefix, std::string_view rest,
                                 ir::Texture texture) {
      add(fmt::format("texture_{}{}", prefix, rest), {.kind = Kind::texture, .texture = texture});
    };
    for (const auto& [prefix, kind] :
         {std::pair{"", sampled}, {"depth_", depth}, {"storage_", storage}}) {
      add_texture(prefix, "2d", {kind, d2});
      add_texture(prefix, "2d_array", {kind, d2, true});
      if (kind != depth) {
        add_texture(prefix, "1d", {kind, d1});
        add_texture(prefix, "3d", {kind, d3});
      }
      if (kind != storage) {
        add_texture(prefix, "cube", {kind, cube});
        add_texture(prefix, "cube_array", {kind, cube, true});
        add_texture(prefix, "multisampled_2d", {.kind = kind, .multisampled = true});
      }
    }
    add_texture("", "external", {external});
  }

  std::deque<std::string> names_;
  std::unordered_map<std::string_view, TypeName> by_name_;
};

}  // namespace

std::optional<TypeName> predeclared_type(std::string_view name) {
  static const TypeNames names;
  return names.find(name);
}

std::optional<ir::Space> address_space_named(std::string_view name) {
  using enum ir::Space;
  for (const ir::Space space : {function, private_, workgroup, immediate, uniform, storage}) {
    if (name_of(space) == name) return space;
  }
  return std::nullopt;
}

std::optional<ir::Access> access_named(std::string_view name) {
  using enum ir::Access;
  for (const ir::Access access : {read, write, read_write}) {
    if (name_of(access) == name) return access;
  }
  return std::nullopt;
}

bool set_texel_format(ir::Texture& texture, std::string_view name) {
  const Format* const format = find_format(name);
  if (format == nullptr || !format->is_storage) return false;
  constexpr std::array channels{ir::Scalar::f32, ir::Scalar::i32, ir::Scalar::u32};
  texture.format = format->name;
  texture.channel = channels[static_cast<std::size_t>(format->channel)];
  return true;
}

}  // namespace quire::wgsl::check
