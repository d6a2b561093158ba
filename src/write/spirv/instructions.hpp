// Writes all that is not control: memory, arithmetic, calls, atomics, barriers and textures.
#pragma once

#include "ir/textures.hpp"
#include "write/spirv/declarations.hpp"

namespace quire::write::spir {

class Instructions {
 public:
  /// With `marks_floats`, each float operation is one that the driver may not merge with another.
  Instructions(const ir::Module& module, Binary& binary, Declarations& declarations,
               bool marks_floats);

  Id id_of(const ir::Function& function);
  /// Of a constant, a global, or what has been written.
  Id id_of(const ir::Instruction& value);

  /// Gives a function's parameter a new id.
  Id declare(const ir::Instruction& parameter);
  /// For one of the entry point's.
  void load_input(const ir::Instruction& parameter);
  void write(const ir::Instruction& instruction);

  /// Of the function that is being written. SPIR-V wants its variables first.
  Section variables;
  Section code;

 private:
  /// Each of these gives the id of its result, or 0.
  Id result_of(const ir::Instruction& instruction);
  Id emit(spv::Op op, const ir::Type* type, const Words& operands);
  Id variable(const ir::Instruction& var);
  Id access(const ir::Instruction& load_or_store);
  Id pointer_at(const ir::Instruction& pointer);
  Id part(const ir::Instruction& part);
  Id swizzle(const ir::Instruction& swizzle);
  Id compute(const ir::Instruction& operation);
  Id atomic(const ir::Instruction& call);
  Id compare_exchange(const ir::Instruction& call, const Words& target);
  Id barrier(spv::Scope scope, spv::MemorySemanticsMask memory);
  Id collective(const ir::Instruction& call);

  // In images.cpp.
  Id on_texture(const ir::Instruction& instruction);
  Id image_size(const ir::Instruction& query, const ir::TextureCall& call, Id image);
  Id texel(const ir::Instruction& access, const ir::TextureCall& call, Id image);
  Id sample(const ir::Instruction& instruction, const ir::TextureCall& call, Id image);
  Id read_image(spv::Op op, const ir::Type* result, const Words& operands);
  /// The coordinates, with the layer after them.
  Id position_of(const ir::TextureCall& call);
  Id as_float(const ir::Instruction& number);

  Words ids_of(std::span<const ir::Value> values);

  const ir::Types& types_;
  Binary& binary_;
  Declarations& declarations_;
  bool marks_floats_;
  /// By the ids that they have in the IR.
  std::vector<Id> values_;
  std::vector<Id> functions_;
};

}  // namespace quire::write::spir
