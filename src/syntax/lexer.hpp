#pragma once

#include <string_view>
#include <vector>

#include "syntax/source.hpp"

namespace quire::syntax {

struct Token {
  enum class Kind : std::uint8_t { word, number, symbol, template_open, template_close, end };

  Kind kind;
  std::string_view text;
  Span span;
};

/// The tokens of `source`, ending in an `end` token. Angle brackets around a template list are told
/// apart from comparisons here, by the algorithm of the WGSL specification.
std::vector<Token> tokenize(const Source& source);

bool is_keyword(std::string_view word);

}  // namespace quire::syntax
