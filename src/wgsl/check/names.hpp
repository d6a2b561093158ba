// Scopes: which declaration each name means, and so in what order to check the module's.
#pragma once

#include <span>

#include "wgsl/diagnostics.hpp"
#include "wgsl/syntax/tree.hpp"

namespace quire::wgsl::check {

/// Among the declarations at module scope, by their ids.
struct Dependencies {
  /// Each comes after those that it uses.
  std::vector<u32> order;
  /// Those that each names, whether or not the code that does so can run.
  std::vector<std::vector<u32>> uses;

  /// Whether each is one of `roots`, or is used by them directly or not.
  [[nodiscard]] std::vector<bool> reached_from(std::span<const u32> roots) const;
};

struct Names {
  Dependencies dependencies;
  /// In every scope.
  u32 declaration_count = 0;
};

/// Numbers the declarations, and points each name at its own.
Names resolve_names(syntax::Tree& tree, Diagnostics& diagnostics);

}  // namespace quire::wgsl::check
