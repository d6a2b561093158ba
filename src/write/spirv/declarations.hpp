// What lies outside functions: types, constants and variables. Each is declared when it is first
// asked for, with the capabilities that it needs.
#pragma once

#include <unordered_map>

#include "ir/module.hpp"
#include "write/spirv/binary.hpp"

namespace quire::write::spir {

class Declarations {
 public:
  /// With `is_coherent`, what one invocation stores in storage another may load.
  Declarations(Binary& binary, const ir::Types& types, bool is_coherent)
      : binary_(binary), types_(types), is_coherent_(is_coherent) {}

  /// Null is void, and an atomic is what it holds.
  Id type(const ir::Type* type);
  /// For a pointer into storage, one to a block that holds only its element. SPIR-V lets a member
  /// say how it is accessed, and not a pointer.
  Id pointer_to_block(const ir::Type* pointer);

  Id constant(const ir::Constant& constant);
  Id zero(const ir::Type* type);
  /// A u32.
  Id number(u32 value);

  /// The module's binding is a block, and its array that block's one member. Its handles are
  /// the second descriptor set.
  Id global(const ir::Instruction& global);
  Id input(ir::Input input);

  /// All that `global` and `input` have made.
  [[nodiscard]] const Words& variables() const { return variables_; }
  [[nodiscard]] bool has_declared(const ir::Type* type) const { return type_ids_.contains(type); }

 private:
  Id new_type(const ir::Type& type);
  Id scalar_type(const ir::Type& type);
  Id pointer_type(spv::StorageClass storage, Id target);
  Id block_type(Id member);
  /// Moves `next` past the scalars of one value.
  Id composite(const ir::Type* type, const ir::Number*& next);
  Id scalar(const ir::Type* type, const ir::Number& number);
  Id variable(spv::StorageClass storage, Id held, const Words& initializer = {});
  Id binding(const ir::Type& pointer);
  // In images.cpp.
  Id image_type(const ir::Texture& texture);
  Id handle(const ir::Instruction& global);

  Binary& binary_;
  const ir::Types& types_;
  bool is_coherent_;
  std::unordered_map<const ir::Type*, Id> type_ids_;
  std::unordered_map<const ir::Type*, Id> block_pointers_;
  /// Many instructions may share one large table.
  std::unordered_map<const ir::Constant*, Id> constants_;
  std::map<ir::Input, Id> inputs_;
  Words variables_;
};

/// The words in which SPIR-V holds a number of a scalar type.
Words literal(const ir::Type& type, const ir::Number& number);

}  // namespace quire::write::spir
