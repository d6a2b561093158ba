#pragma once

#include <unordered_map>

#include "ir/module.hpp"

namespace quire::ir {

/// Copies the functions of another module into this one, each once, and with those that it calls.
/// A resource that they use becomes its next binding. The copies have no spans, like all code that
/// is not the author's.
class Linker {
 public:
  /// `prefix` goes before the names of functions and structs.
  Linker(Module& module, std::string prefix) : module_(module), prefix_(std::move(prefix)) {}

  Function& link(const Function& original);

 private:
  const Type* link(const Type* original);
  Value link_global(const Instruction& original);

  Module& module_;
  std::string prefix_;
  std::unordered_map<const Function*, Function*> functions_;
  std::unordered_map<const Instruction*, Value> globals_;
  std::unordered_map<const Type*, const Type*> structs_;
  /// Uses that shared a table still do.
  std::unordered_map<const Constant*, std::shared_ptr<const Constant>> constants_;
};

}  // namespace quire::ir
