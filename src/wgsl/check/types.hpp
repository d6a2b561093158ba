// Types as the author spells them, and where each may be stored.
#pragma once

#include "wgsl/check/context.hpp"

namespace quire::wgsl::check {

/// For anywhere that an override-sized array may not stand.
const Type* check_type(Context& context, const Expression& spelled);
/// For an alias, and for what is in workgroup memory.
const Type* check_any_type(Context& context, const Expression& spelled);

const Type* check_struct(Context& context, const Declaration& declaration);

/// Gives `type`, unless it is too deep or too large.
const Type* within_limits(const Context& context, const Type* type, Span span);

struct Memory {
  Space space;
  ir::Access access;
};

/// `access` is null if it is not spelled.
Memory check_memory(const Context& context, const Expression& space, const Expression* access);

/// Checks that a variable of that type can be there, as it must for a pointer type too. It gives
/// the type that the IR has there.
const Type* check_storable(Context& context, const Type* type, Memory memory, Span span);

}  // namespace quire::wgsl::check
