// The syntax tree. Nodes own their children, so a copy of a module is an independent module, and a
// pass replaces a node by assigning to it.
//
// `resolve` fills in the fields marked as resolved. They point into a Semantics that copies share,
// and a pass that changes the tree resolves it again before another pass relies on them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "syntax/source.hpp"

namespace quire::syntax {

struct Semantics;
struct Symbol;
struct Type;

/// When an expression's value is known.
enum class Stage : std::uint8_t { constant, override, runtime };

/// Types are written as expressions too.
struct Expr {
  enum class Kind : std::uint8_t {
    literal,  // text
    name,     // text<operands...>
    call,     // operands[0](operands[1...])
    unary,    // text operands[0]
    binary,   // operands[0] text operands[1]
    index,    // operands[0][operands[1]]
    member,   // operands[0].text
  };

  Kind kind = Kind::literal;
  Span span{};
  std::string text{};
  std::vector<Expr> operands{};

  // Resolved.
  /// For a reference, the type in memory.
  const Type* type = nullptr;
  /// What a name stands for; null if it is predeclared.
  const Symbol* symbol = nullptr;
  Stage stage = Stage::runtime;
  bool is_reference = false;

  [[nodiscard]] bool is_unary(std::string_view op) const {
    return kind == Kind::unary && text == op;
  }
  /// Whether it picks an element, a component or a member of `operands[0]`.
  [[nodiscard]] bool is_part() const { return kind == Kind::index || kind == Kind::member; }
  /// The name of the predeclared function or type that this calls, or nothing.
  [[nodiscard]] std::string_view builtin() const {
    if (kind != Kind::call || operands[0].symbol != nullptr) return {};
    return operands[0].text;
  }
};

struct Attribute {
  Span span{};
  std::string name{};
  std::vector<Expr> arguments{};
};

struct Stmt;

struct Decl {
  enum class Kind : std::uint8_t {
    var,
    let,
    constant,
    override,
    parameter,
    member,
    alias,
    structure,
    function,
    assertion,
  };

  Kind kind = Kind::let;
  /// Of the name.
  Span span{};
  std::string name{};
  std::vector<Attribute> attributes{};
  /// A var's address space and access mode.
  std::vector<Expr> qualifiers{};
  /// For a function, what it returns.
  std::optional<Expr> type{};
  std::optional<Expr> value{};
  /// A struct's members or a function's parameters.
  std::vector<Decl> members{};
  std::vector<Attribute> result_attributes{};
  /// A function's one block.
  std::vector<Stmt> body;

  // Resolved.
  Symbol* symbol = nullptr;

  [[nodiscard]] const Attribute* attribute(std::string_view wanted) const;
};

struct Stmt {
  enum class Kind : std::uint8_t {
    empty,
    block,        // { children... }
    declaration,  // declared[0]
    assignment,   // exprs[0] text exprs[1], or exprs[0] text for ++ and --
    phony,        // _ = exprs[0]
    call,         // exprs[0]
    jump,         // text exprs...: break, continue, discard or return
    if_else,      // if exprs[0] children[0] else children[1]
    switch_on,    // switch exprs[0] { children... }
    clause,       // case exprs...: children[0], where `default` is a literal
    loop,         // loop { children... }, of which the last may be `continuing`
    continuing,   // continuing { children... }
    break_if,     // break if exprs[0]
    for_loop,     // for (children[0]; exprs...; children[1]) children[2]
    while_loop,   // while exprs[0] children[0]
  };

  Kind kind = Kind::empty;
  Span span{};
  std::string text{};
  std::vector<Expr> exprs{};
  std::vector<Stmt> children{};
  std::vector<Decl> declared{};
  std::vector<Attribute> attributes{};
  /// Between the head of a `loop` or `switch` and its brace.
  std::vector<Attribute> body_attributes{};

  [[nodiscard]] bool is_loop() const {
    return kind == Kind::loop || kind == Kind::for_loop || kind == Kind::while_loop;
  }
};

/// `enable`, `requires` or `diagnostic`.
struct Directive {
  Span span{};
  std::string keyword{};
  std::vector<Expr> arguments{};
};

struct Module {
  std::shared_ptr<const Source> source;
  std::vector<Directive> directives;
  std::vector<Decl> decls;
  std::shared_ptr<Semantics> semantics;
};

}  // namespace quire::syntax
