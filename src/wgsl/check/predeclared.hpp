// The names of WGSL's own types and enumerants.
#pragma once

#include "ir/types.hpp"

namespace quire::wgsl::check {

/// What a name says of a type, before any template list.
struct TypeName {
  ir::Type::Kind kind = ir::Type::Kind::scalar;
  /// Absent if the template list gives it, as for `vec3`.
  std::optional<ir::Scalar> scalar{};
  /// Components or columns.
  u32 count = 1;
  u32 rows = 0;
  ir::Texture texture{};
};

std::optional<TypeName> predeclared_type(std::string_view name);

std::optional<ir::Space> address_space_named(std::string_view name);
std::optional<ir::Access> access_named(std::string_view name);

/// Gives a storage texture its format and the channel that goes with it, if there is such a format.
bool set_texel_format(ir::Texture& texture, std::string_view name);

}  // namespace quire::wgsl::check
