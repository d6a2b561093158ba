// What passes share: building nodes, and putting statements before the one that needs them.
//
// Generated names start with `quire_`, which `unshadow` leaves to us.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "syntax/semantics.hpp"

namespace quire::rewrite {

using syntax::Decl;
using syntax::Expr;
using syntax::Module;
using syntax::Stmt;
using syntax::Symbol;

Expr make_name(std::string name, const syntax::Type* type = nullptr);
/// A scalar, a vector or a matrix.
Expr make_constant(const syntax::Value& value);
Expr make_unary(std::string op, Expr operand);
Expr make_binary(std::string op, Expr left, Expr right);
Expr make_call(std::string function, std::vector<Expr> arguments, syntax::Span span);
/// To a scalar or a vector.
Expr make_conversion(const syntax::Type& type, Expr value);
Stmt make_block(std::vector<Stmt> statements);
Stmt make_if(Expr condition, std::vector<Stmt> statements);
Stmt make_assignment(Expr target, Expr value);
Stmt make_declaration(Decl::Kind kind, std::string name, Expr value);

/// Makes `expr` its own operand, which plain assignment would destroy half way.
void replace_with_operand(Expr& expr, std::size_t operand);

void append_declarations(Module& module, std::string_view text);

/// Visits the statements of `function` in order. `expand` deals with a statement's own expressions,
/// not with its children; what it adds to `before` runs just before them, every time they do. To
/// make room, a `for` or `while` becomes a `loop`, and `else if` becomes `else { if }`. A statement
/// that `expand` empties is removed.
using Expand = std::function<void(Stmt& stmt, std::vector<Stmt>& before)>;
void expand_statements(Decl& function, const Expand& expand);

/// The expressions that a statement itself evaluates, in order.
std::span<Expr> own_expressions(Stmt& stmt);

/// Evaluates expressions early, into `let`s.
class Pins {
 public:
  /// `prefix` differs from pass to pass.
  explicit Pins(std::string prefix) : prefix_(std::move(prefix)) {}

  std::string fresh_name() { return fmt::format("quire_{}{}", prefix_, count_++); }
  void value(Expr& expr, std::vector<Stmt>& before);
  /// Afterwards `reference` names the same memory wherever it is written.
  void subscripts(Expr& reference, std::vector<Stmt>& before);

 private:
  std::string prefix_;
  u32 count_ = 0;
};

/// The values of k in the body of `for (var k = a; k < b; k += c)`, where a, b and c are known, the
/// loop is entered, and nothing else changes k.
struct Counter {
  const Symbol* symbol;
  i64 first;
  i64 last;
  i64 step;
};
std::optional<Counter> counter_of(const Stmt& loop);

/// Whether `stmt` has a `jump` ("break" or "continue") that is for the loop or switch around it.
bool jumps_out(const Stmt& stmt, std::string_view jump);

/// Whether `expr` indexes a runtime-sized array.
bool is_element(const Expr& expr);
/// The `a[i]` in a reference such as `a[i].x`, if `a` is runtime-sized.
const Expr* element_in(const Expr& reference);
/// Whether `expr` calls one of the author's functions, an atomic or a collective operation.
bool may_have_effect(const Expr& expr);

}  // namespace quire::rewrite
