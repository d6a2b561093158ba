#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "syntax/builtins.hpp"
#include "syntax/semantics.hpp"

namespace quire::syntax {

/// Scopes, and the part of resolution that gives expressions their types.
class ExpressionResolver {
 protected:
  explicit ExpressionResolver(const Module& module);

  /// Ends the scope of what was declared during its life.
  class Scope {
   public:
    explicit Scope(ExpressionResolver& resolver);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    ExpressionResolver& resolver_;
    std::size_t outer_start_;
  };

  void declare(Symbol& symbol);
  [[nodiscard]] Symbol* find(std::string_view name) const;
  /// From now on, module-scope names that are met count as used by `user`.
  void resolve_for(Symbol& user) { user_ = &user; }

  const Type* type(Expr& expr);
  const Type* within_limits(const Type* type, Span span) const;  // NOLINT(*-nodiscard)
  const Type* value(Expr& expr);
  /// Checks that there can be a value of this type.
  const Type* whole(const Type* type, Span span) const;  // NOLINT(*-nodiscard)
                                                         /// A value that must convert to `wanted`.
  void value(Expr& expr, const Type* wanted);
  /// A call, whose result is null if it has none.
  const Type* call(Expr& expr);
  /// A reference that is about to be assigned to.
  const Type* target(Expr& expr);
  const Type* binary(std::string_view op, const Expr& left, const Expr& right, Span span);
  /// Reads `<space, access>` from a var or a ptr.
  void qualify(Symbol& variable, const Expr& space, const Expr* access) const;

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] Types& types() const { return types_; }

 private:
  struct Visible {
    Symbol* symbol;
    /// Its place in `declared_`.
    std::size_t order;
  };

  [[nodiscard]] bool in_body() const { return scope_start_ > 0; }
  Symbol* use(Expr& name);
  const Type* generic_type(Expr& expr, const TypeName& name);
  const Type* array_type(Expr& expr);
  /// As `value`, but a reference need not be one that can be loaded.
  const Type* place_or_value(Expr& expr);

  [[noreturn]] void refuse_arguments(const Expr& call) const;
  const Type* infer(Expr& expr);
  const Type* name(Expr& expr);
  const Type* unary(Expr& expr);
  const Type* index(Expr& expr);
  const Type* member(Expr& expr);
  const Type* base(Expr& expr);
  const Type* constructor(Expr& expr);
  const Type* builtin(Expr& expr);
  /// The pointer that `&reference` gives.
  const Type* address(const Expr& reference);

  const Source& source_;
  Types& types_;
  bool has_f16_ = false;
  Symbol* user_ = nullptr;
  /// For each name, its declarations from the outermost scope in.
  std::unordered_map<std::string_view, std::vector<Visible>> visible_;
  std::vector<Symbol*> declared_;
  std::size_t scope_start_ = 0;
};

}  // namespace quire::syntax
