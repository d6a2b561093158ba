// What the names in a module stand for, and the types of its expressions.
//
// Resolution checks names, types and limits, which rewriting relies on. The device's compiler then
// validates the rest.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "syntax/ast.hpp"
#include "syntax/constant.hpp"
#include "syntax/types.hpp"

namespace quire::syntax {

struct Symbol {
  Decl::Kind kind = Decl::Kind::let;
  std::string name{};
  Span span{};
  /// The place of its declaration in the module, if it is there and not in a function.
  std::optional<std::size_t> global{};
  /// A variable's type in memory, a value's type, the type declared, or a function's result.
  const Type* type = nullptr;
  Space space = Space::function;
  bool writable = false;
  /// Whether it hides another name, a predeclared one included.
  bool shadows = false;
  /// How many places assign to it or take its address.
  u32 mutations = 0;
  std::optional<Value> value{};
  std::vector<const Symbol*> parameters{};
  /// The module-scope names that its declaration uses.
  std::vector<const Symbol*> uses{};
};

struct Semantics {
  Types types;
  std::deque<Symbol> symbols;
  /// The places of the module's declarations, each after those it uses.
  std::vector<std::size_t> order;
};

/// Fills in the tree's resolved fields, or throws at the first mistake.
void resolve(Module& module);

/// For each declaration of the module, whether it is one of `roots` or used by one, however
/// indirectly.
std::vector<bool> reachable(const Module& module, const std::vector<std::size_t>& roots);

/// The value of an attribute such as @group, if `decl` has it.
std::optional<u32> integer_attribute(const Decl& decl, std::string_view name);

/// The function of the module that `expr` calls, or null.
const Symbol* callee(const Expr& expr);

/// A matrix times a matrix or a vector, in either order.
bool is_matrix_product(const Expr& expr);

}  // namespace quire::syntax
