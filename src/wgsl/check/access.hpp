// Parts of a value or of what is in memory: `a[i]`, `s.member` and `v.xy`.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// `whole` is the first operand of `access`, already checked.
Operand check_access(Context& context, const Expression& access, Operand whole);

/// `whole` itself, or a reference to what it points to.
Operand through_pointer(Operand whole);

struct Swizzle {
  ir::Lanes lanes{};
  u32 count = 0;
};

/// The components of `vector` that the member `access` names.
Swizzle check_swizzle(const Context& context, const Expression& access, const Type& vector);

/// An index into a vector, a matrix or an array. If it has a value, that is in range.
Operand check_index(Context& context, const Expression& index, const Type& whole);

}  // namespace quire::wgsl::check
