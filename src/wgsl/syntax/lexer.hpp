#pragma once

#include <vector>

#include "ir/operations.hpp"
#include "ir/source.hpp"

namespace quire::wgsl::syntax {

struct Token {
  enum class Kind : std::uint8_t {
    end,
    number,
    /// With its quotes. Only `print` takes one.
    string,
    name,

    // Keywords.
    alias,
    break_,
    case_,
    const_,
    const_assert,
    continue_,
    continuing,
    default_,
    diagnostic,
    discard,
    else_,
    enable,
    false_,
    fn,
    for_,
    if_,
    let,
    loop,
    override,
    requires_,
    return_,
    struct_,
    switch_,
    true_,
    var,
    while_,
    underscore,

    // Punctuation.
    open_parenthesis,
    close_parenthesis,
    open_bracket,
    close_bracket,
    open_brace,
    close_brace,
    open_template,
    close_template,
    comma,
    semicolon,
    colon,
    dot,
    at,
    arrow,
    assign,

    // These stand for `op`: `+`, `+=`, `++` and `&&` are one of each.
    operator_,
    compound_assign,
    step,
    short_circuit,
  };

  Kind kind = Kind::end;
  ir::Op op = ir::Op::constant;
  ir::Span span{};

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool is(ir::Op wanted) const { return is(Kind::operator_) && op == wanted; }
  [[nodiscard]] bool is_word() const { return kind >= Kind::name && kind <= Kind::underscore; }
};

/// Tells template lists from comparisons. The last token is `end`.
std::vector<Token> tokenize(const ir::Source& source);

/// Of punctuation.
std::string_view spelling_of(Token::Kind kind);

}  // namespace quire::wgsl::syntax
