// The predeclared functions and types.
#pragma once

#include <optional>
#include <string_view>

#include "syntax/types.hpp"

namespace quire::syntax {

bool is_builtin_function(std::string_view name);
/// In alphabetical order.
std::vector<std::string_view> builtin_functions();

/// Whether a call can be a constant expression.
bool is_constant_function(std::string_view name);

/// Whether a call makes the invocations of a workgroup or subgroup act together.
bool is_collective_function(std::string_view name);

/// All the overloads of a builtin function, in terms of one type T.
struct Signature {
  /// `plain` is a scalar or a vector.
  enum class Shape : std::uint8_t { scalar = 1, vec2, vec3, vec4, vector, plain, matrix, square };
  enum class Result : std::uint8_t {
    none,
    /// And the arguments are not checked.
    unknown,
    same,
    component,
    transposed,
    exchange,
    frexp,
    modf,
    boolean,
    u32,
    i32,
    vec2f,
    vec4f,
    vec4i,
    vec4u,
  };

  /// A letter each. T; S, its scalar; M, either of those; B, a bool or one for each component;
  /// I, an i32 for each component; U, a u32; N, a u32 or an i32. Pointers: A, to an atomic T; W, to
  /// a T in workgroup memory; R, to a runtime-sized array.
  std::string_view parameters;
  /// What T may be made of, a bit for each Scalar.
  u32 scalars = 0;
  Shape shape = Shape::plain;
  Result result = Result::same;

  [[nodiscard]] bool allows(Scalar scalar) const;
  [[nodiscard]] bool allows_shape(const Type& type) const;
};

const Signature& signature_of(std::string_view name);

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

}  // namespace quire::syntax
