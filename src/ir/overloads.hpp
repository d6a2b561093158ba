// Which overload of an operator or a builtin function some arguments choose.
#pragma once

#include <span>

#include "ir/operations.hpp"
#include "ir/types.hpp"

namespace quire::ir {

struct Overload {
  /// What each argument converts to.
  std::vector<const Type*> parameters;
  /// Null if it gives no value.
  const Type* result = nullptr;
};

/// Only a call whose arguments are all constant expressions may choose an abstract overload.
/// `target` is the type that `bitcast` is asked for.
std::optional<Overload> resolve_overload(Types& types, Op op,
                                         std::span<const Type* const> arguments,
                                         bool all_constant = false, const Type* target = nullptr);

/// Its overloads, one a line, for a message.
std::string describe_overloads(Op op);

}  // namespace quire::ir
