#pragma once

#include <string>
#include <utility>
#include <vector>

#include "syntax/ast.hpp"

namespace quire::syntax {

/// WGSL text, and the way back from it to the author's source.
struct Printed {
  std::string text;
  /// Where nodes begin in `text`, ascending, with their spans.
  std::vector<std::pair<u32, Span>> origins;

  /// The span of the last authored node that begins at or before a position in `text`.
  [[nodiscard]] Span origin(Position position) const;
};

Printed print(const Module& module);
std::string print(const Expr& expr);

}  // namespace quire::syntax
