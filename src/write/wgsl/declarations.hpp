// All of a shader that is outside its functions. Each thing is declared when it is first named.
#pragma once

#include <unordered_map>

#include "ir/module.hpp"
#include "support/capabilities.hpp"
#include "write/wgsl/names.hpp"

namespace quire::write {

class Declarations {
 public:
  const std::string& type(const ir::Type* type);
  const std::string& member(const ir::Type* structure, u32 index);
  /// A literal, or for a table the name of one.
  std::string constant(const ir::Instruction& value);
  const std::string& global(const ir::Instruction& variable);

  /// The directives, and then the declarations.
  [[nodiscard]] std::string text(Dialect dialect) const;

  Names names;
  /// The binding that textures and samplers count from.
  std::size_t first_handle = 0;
  bool uses_subgroups = false;

 private:
  struct Spelling {
    std::string name;
    std::vector<std::string> members{};
  };

  const Spelling& spelling(const ir::Type* type);
  Spelling declare_struct(const ir::Type& type);
  std::string literal(const ir::Constant& value);

  std::unordered_map<const ir::Type*, Spelling> types_;
  /// By the address of a constant or a variable.
  std::unordered_map<const void*, std::string> declared_;
  std::string structs_;
  std::string constants_;
  std::string variables_;
  bool uses_halves_ = false;
};

/// A bool or a number, with its type's suffix.
std::string scalar_literal(ir::Scalar scalar, ir::Number number);

}  // namespace quire::write
