#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "syntax/ast.hpp"

namespace quire::syntax {

/// Throws at the first syntax error.
Module parse(std::shared_ptr<const Source> source);

/// Trees for code that a pass generates. Their nodes have no place in the author's source.
std::vector<Decl> parse_declarations(std::string_view text);
Expr parse_expression(std::string_view text);

}  // namespace quire::syntax
