// Names that are the author's as far as they can be, and that hide nothing.
#pragma once

#include <string>
#include <unordered_map>

#include "support/numbers.hpp"

namespace quire::write {

class Names {
 public:
  /// Each gives `wanted`, or if that would hide something or be hidden, a name like it.
  std::string global(std::string_view wanted) { return claim(wanted, globals_); }
  std::string local(std::string_view wanted) { return claim(wanted, locals_); }

  void start_function() { locals_ = {}; }

 private:
  /// With the last number that was put after each name.
  using Scope = std::unordered_map<std::string, u32>;

  std::string claim(std::string_view wanted, Scope& scope);

  Scope globals_;
  Scope locals_;
};

}  // namespace quire::write
