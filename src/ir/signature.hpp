// The notation in which the table of operations gives signatures, and its parsed form.
//
//   (matCxR<T>, vecC<T>) -> vecR<T> where T: floating
//   (texture_2d<f32>, sampler, coords: vec2<f32>, offset?: vec2<i32>) -> vec4<f32>
//
// `T` is one scalar throughout a signature, and `N`, `C`, `R` and `K` are each one size. A choice
// such as `i32|u32` is made anew for each parameter. `V` is any constructible type. A parameter's
// name is for the reader, and `?` lets it be left out.
#pragma once

#include <span>
#include <vector>

#include "ir/operations.hpp"
#include "ir/types.hpp"

namespace quire::ir {

/// A set of an enum's values has this bit for each.
template <class Enum>
constexpr u32 bit_of(Enum value) {
  return 1U << static_cast<u32>(value);
}

constexpr u32 scalars_where(bool (*test)(Scalar)) {
  u32 scalars = 0;
  for (u32 s = 0; s <= static_cast<u32>(Scalar::f64); ++s) {
    if (test(static_cast<Scalar>(s))) scalars |= 1U << s;
  }
  return scalars;
}

inline constexpr u32 every_scalar = scalars_where([](Scalar) { return true; });

/// The same for a set of textures, which ignores their channels, formats and access.
constexpr u64 bit_of(const Texture& texture) {
  return u64{1} << (static_cast<u32>(texture.kind) * 16 + static_cast<u32>(texture.shape) * 4 +
                    (texture.arrayed ? 2 : 0) + (texture.multisampled ? 1 : 0));
}

/// The types that a parameter takes, or the one that a result has.
struct TypePattern {
  enum class Form : std::uint8_t {
    nothing,
    scalar,
    vector,
    matrix,
    atomic,
    runtime_array,
    constructible,
    texture,
    sampler,
    comparison_sampler,
    /// What `bitcast` is asked for.
    target,
  };

  /// The struct in which a result comes.
  enum class Wrapper : std::uint8_t { none, frexp, modf, exchange };

  Form form = Form::nothing;
  Wrapper wrapper = Wrapper::none;
  /// Each a digit, or a letter that stands for one. A vector has only rows.
  char columns = '1';
  char rows = '1';
  /// Whether its scalar is `T`. If not, it is any of `scalars`.
  bool is_generic = false;
  u32 scalars = every_scalar;
  /// If there are any, it is a pointer into one of them, and `form` is what it points to.
  u32 spaces = 0;
  u32 accesses = ~0U;
  u64 textures = 0;
};

struct Signature {
  std::vector<TypePattern> parameters;
  std::size_t required_count = 0;
  TypePattern result;
  /// What `T` may be.
  u32 generic_scalars = every_scalar;
  /// As the table has it, perhaps over several lines.
  std::string_view text;
};

/// If arguments fit several, the first has the best conversion ranks.
std::span<const Signature> signatures_of(Op op);

}  // namespace quire::ir
