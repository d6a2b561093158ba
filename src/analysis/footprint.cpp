#include "analysis/footprint.hpp"

#include <algorithm>

#include "analysis/size.hpp"

namespace quire::analysis {

using ir::Op;

Footprints::Footprints(const ir::Module& module, ir::Values owners, u64 most_size)
    : owners_(std::move(owners)), most_size_(most_size), functions_(module.function_count()) {
  const auto is_local = [](ir::Value variable) { return !variable->is(Op::global); };
  for (const ir::Function* function : ir::functions_of(module)) {
    std::optional<Footprint>& footprint = functions_[function->id] = of(function->body);
    if (!footprint) continue;
    std::erase_if(footprint->read, is_local);
    std::erase_if(footprint->written, is_local);
  }
}

std::optional<Footprint> Footprints::of(std::span<ir::Instruction* const> code) const {
  Footprint all;
  return add(code, all) ? std::optional(std::move(all)) : std::nullopt;
}

bool Footprints::is_stable(ir::Value variable, const Footprint& during) const {
  ir::Value owner = owner_of(variable);
  const ir::Type& type = *owner->type;
  // An atomic may be how an invocation learns that another has written.
  const bool others_may_write =
      type.space == ir::Space::workgroup || type.texture.access != ir::Access::read ||
      (type.space == ir::Space::storage && type.access != ir::Access::read);
  return !during.written.contains(owner) && !(others_may_write && during.has_atomic);
}

ir::Value Footprints::owner_of(ir::Value variable) const {
  const std::optional binding = ir::binding_of(variable);
  return binding ? owners_[*binding] : variable;
}

bool Footprints::add(std::span<ir::Instruction* const> code, Footprint& all) const {
  return std::ranges::all_of(code, [&](const ir::Instruction* instruction) {
    return add(*instruction, all) &&
           std::ranges::all_of(instruction->blocks,
                               [&](const ir::Block& inner) { return add(inner, all); });
  });
}

bool Footprints::add(const ir::Instruction& instruction, Footprint& all) const {
  const ir::Effect effect = ir::effect_of(instruction.op);
  if (instruction.is(Op::loop) || effect > ir::Effect::writes) return false;
  all.size += size_of(instruction);
  all.has_atomic |= is_atomic(instruction.op);
  if (instruction.is(Op::call)) {
    const std::optional<Footprint>& callee = functions_[instruction.callee().id];
    if (!callee) return false;
    all.read.insert(callee->read.begin(), callee->read.end());
    all.written.insert(callee->written.begin(), callee->written.end());
    all.has_atomic |= callee->has_atomic;
    all.size += callee->size;
  }
  if (effect != ir::Effect::none || instruction.is(Op::call)) {
    for (ir::Value operand : instruction.operands) {
      if (!operand->type->is_pointer() && !operand->type->is_handle()) continue;
      (effect == ir::Effect::reads ? all.read : all.written).insert(owner_of(ir::root_of(operand)));
    }
  }
  return all.size <= most_size_;
}

}  // namespace quire::analysis
