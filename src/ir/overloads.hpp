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

/// The values that an integer argument, or each of its components, may have if it is known before
/// the kernel runs.
struct ArgumentRule {
  std::string_view name;
  i64 least;
  i64 most;
  /// Whether it must be a constant expression, which an override expression is not.
  bool must_be_constant;
};

/// The rule for one parameter of the chosen overload: a texture's offset, the component to gather,
/// or a lane. `wgsl::check_arguments` enforces all of it, except that it cannot tell the value of
/// an override expression from a constant.
std::optional<ArgumentRule> rule_for_argument(Op op, std::size_t index, const Type& parameter);

}  // namespace quire::ir
