// How much code there is, for the choices that copy it.
#pragma once

#include <algorithm>

#include "ir/module.hpp"

namespace quire::analysis {

/// A value that is an array or a struct counts for each of its scalars.
inline u64 size_of(const ir::Instruction& instruction) {
  const auto weight = [](const ir::Type* type) {
    return type == nullptr || type->is_numeric() ? 1 : std::max<u64>(type->scalar_count, 1);
  };
  u64 size = weight(instruction.is(ir::Op::var) ? instruction.type->element : instruction.type);
  for (const ir::Instruction* operand : instruction.operands)
    size += operand->is(ir::Op::constant) ? weight(operand->type) : 0;
  return size;
}

/// Calls are not followed.
inline u64 size_of(std::span<ir::Instruction* const> block) {
  u64 size = 0;
  ir::each_instruction(block, [&](const ir::Instruction& one) { size += size_of(one); });
  return size;
}

}  // namespace quire::analysis
