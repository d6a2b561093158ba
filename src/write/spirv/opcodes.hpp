// The one instruction of SPIR-V that each operation is.
#pragma once

#include <variant>

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/module.hpp"
#include "write/spirv/binary.hpp"

namespace quire::write::spir {

using Opcode = std::variant<std::monostate, spv::Op, GLSLstd450>;

/// For an operator, a builtin function or a conversion, by the types of its operands.
Opcode opcode_of(const ir::Instruction& instruction);

/// What an operation of a subgroup has besides its opcode.
struct Collective {
  ir::Op op;
  spv::Capability capability;
  std::optional<spv::GroupOperation> sweep{};
  /// Of a swap in a quad.
  std::optional<u32> direction{};
};
const Collective& collective_of(ir::Op op);

}  // namespace quire::write::spir
