// The predeclared functions and types.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "wgsl/ast.hpp"
#include "wgsl/types.hpp"

namespace quire::wgsl {

bool is_builtin_function(std::string_view name);

/// Whether a call can be a constant expression.
bool is_constant_function(std::string_view name);

/// Whether a call makes the invocations of a workgroup or subgroup act together.
bool is_collective_function(std::string_view name);

/// The type of a call, without checking its arguments. Null if it has no result.
const Type* builtin_result(Types& types, std::string_view name, std::span<const Expr> arguments);

/// The parts of a predeclared type's name, such as `vec3f`, `mat2x4` or `array`.
struct TypeName {
  Type::Kind kind;
  /// Components or columns, and a matrix's rows.
  u32 count = 1;
  u32 rows = 1;
  /// Missing where a template list or a constructor's arguments give it.
  std::optional<Scalar> scalar{};
};

std::optional<TypeName> predeclared_type(std::string_view name);

/// A function, a type, or a word such as `storage`.
bool is_predeclared(std::string_view name);

}  // namespace quire::wgsl
