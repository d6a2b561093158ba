// The source as the grammar sees it. Names and numbers are views of its text.
#pragma once

#include <optional>
#include <vector>

#include "ir/operations.hpp"
#include "ir/source.hpp"

namespace quire::wgsl::syntax {

struct Declaration;

/// Types and enumerants are spelled as expressions too.
struct Expression {
  enum class Kind : std::uint8_t {
    number,
    /// With its quotes.
    string,
    true_,
    false_,
    /// Its operands are its template list.
    name,
    /// A name, and then the arguments.
    call,
    /// `op`, on one operand or two.
    operator_,
    /// `&&` if `op` is `bit_and`, and `||` if it is `bit_or`.
    short_circuit,
    address_of,
    indirection,
    element,
    member,
  };

  Kind kind = Kind::name;
  ir::Op op = ir::Op::constant;
  ir::Span span{};
  /// Of a number, a name or a member.
  std::string_view text{};
  std::vector<Expression> operands{};
  /// What a name resolves to, if the author has declared it.
  const Declaration* declaration = nullptr;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
};

struct Attribute {
  enum class Kind : std::uint8_t {
    // These take expressions.
    align,
    binding,
    blend_src,
    group,
    id,
    location,
    size,
    workgroup_size,
    // These take words, which no declaration can hide. A rule such as `a.b` is two.
    builtin,
    diagnostic,
    interpolate,
    // These take nothing.
    compute,
    fragment,
    vertex,
    invariant,
    must_use,
    unknown,
  };

  Kind kind = Kind::unknown;
  ir::Span span{};
  std::string_view name{};
  std::vector<Expression> arguments{};

  [[nodiscard]] bool takes_expressions() const { return kind < Kind::builtin; }
};
using Attributes = std::vector<Attribute>;

struct Statement {
  enum class Kind : std::uint8_t {
    empty,
    declaration,
    /// These three have a target, and all but a step then have a value.
    assignment,
    compound_assignment,
    step,
    /// `_ = value`.
    phony,
    call,
    break_,
    break_if,
    continue_,
    return_,
    discard,

    block,
    /// A condition and a block, and perhaps another block or another `if_`.
    if_,
    /// A selector, and a block of clauses.
    switch_,
    /// Selectors other than `default`, and a block.
    case_clause,
    default_clause,
    /// A block, which may end in `continuing`, whose own block may end in `break_if`.
    loop,
    continuing,
    /// Perhaps a condition; an initializer, an update and a block. `while` is parsed as this too.
    for_,
  };

  Kind kind = Kind::empty;
  ir::Op op = ir::Op::constant;
  ir::Span span{};
  Attributes attributes{};
  std::vector<Expression> expressions{};
  std::vector<Statement> children{};
  /// None or one.
  std::vector<Declaration> declared;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
};

struct Declaration {
  enum class Kind : std::uint8_t {
    const_,
    override,
    let,
    var,
    parameter,
    member,
    alias,
    struct_,
    function,
    const_assert,
  };

  Kind kind = Kind::const_;
  /// A `continue` comes before it, and the loop's `continuing` block uses it.
  bool can_be_skipped = false;
  /// Counts up from 0 once names are resolved. One at module scope has its place in the tree.
  u32 id = 0;
  /// Of its name.
  ir::Span span{};
  std::string_view name{};
  Attributes attributes{};
  /// The address space and access mode of a `var`.
  std::vector<Expression> qualifiers{};
  /// For a function, that of its result.
  std::optional<Expression> type{};
  std::optional<Expression> value{};
  /// Members or parameters.
  std::vector<Declaration> fields{};
  Attributes result_attributes{};
  /// A function's one block.
  std::vector<Statement> body{};

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
};

struct Tree {
  /// What the directives name.
  std::vector<Expression> enables;
  std::vector<Expression> requirements;
  Attributes diagnostics;

  std::vector<Declaration> declarations;
};

/// The first of that kind, or null.
inline const Attribute* find(const Attributes& attributes, Attribute::Kind kind) {
  for (const Attribute& attribute : attributes) {
    if (attribute.kind == kind) return &attribute;
  }
  return nullptr;
}

}  // namespace quire::wgsl::syntax
