// Spells values.
#pragma once

#include "write/wgsl/declarations.hpp"
#include "write/wgsl/inlining.hpp"

namespace quire::write {

class Expressions {
 public:
  Expressions(const ir::Module& module, const Inlining& inlining, Declarations& declarations,
              std::string& text)
      : inlining_(inlining),
        declarations_(declarations),
        text_(text),
        locals_(module.instruction_count()),
        functions_(module.function_count()) {}

  /// Each gives a name by which later expressions will know it.
  const std::string& declare(const ir::Instruction& value);
  const std::string& declare(const ir::Function& function);

  /// Its name or else its definition. A pointer is written as a reference.
  void use(const ir::Instruction& value);
  void define(const ir::Instruction& value);
  /// As `use`, in parentheses if an operator could take it apart.
  void use_whole(const ir::Instruction& value);

 private:
  [[nodiscard]] bool is_inlined_operator(const ir::Instruction& value) const;
  void use_in_parentheses(const ir::Instruction& value, bool needed);
  void binary(const ir::Instruction& value);
  void part(const ir::Instruction& value);
  void call(std::string_view function, const ir::Values& arguments);

  const Inlining& inlining_;
  Declarations& declarations_;
  std::string& text_;
  /// Names, by id.
  std::vector<std::string> locals_;
  std::vector<std::string> functions_;
};

}  // namespace quire::write
