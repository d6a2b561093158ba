// What the kernel does with particular members: its atomics, and those named as padding.

#include "analysis/parts.hpp"
#include "support/records.hpp"

namespace quire::analysis {

using ir::Op;

namespace {

void note_if_padding(const ir::Instruction& part, Facts& facts) {
  if (!part.is(Op::member)) return;
  const ir::Type& whole = ir::whole_of(part);
  if (const std::string& name = whole.members[part.index()].name; is_padding(name))
    facts.padding_read.push_back(whole.name + "." + name);
}

Atomic atomic_at(const ir::Instruction& access, u32 resource) {
  Atomic atomic{resource, access.op, access.operands[0]->type->element->element->scalar,
                access.span};
  for (ir::Value part = access.operands[0]; part->is_part(); part = part->operands[0]) {
    const ir::Type& whole = ir::whole_of(*part);
    if (part->is(Op::member)) {
      atomic.offset += whole.offset_of(part->index());
      continue;
    }
    atomic.is_in_element |= whole.runtime_sized;
    const u64 count = whole.runtime_sized ? u32_max : whole.count;
    const auto known = static_cast<u64>(ir::known_integer(*part->operands[1]).value_or(-1));
    if (known < count) {
      atomic.offset += known * whole.stride;
    } else {
      atomic.axes.insert(atomic.axes.begin(), {count, whole.stride});
    }
  }
  return atomic;
}

}  // namespace

void find_padding_read(Functions functions, Facts& facts) {
  for (const ir::Function* function : functions) {
    ir::each_instruction(function->body, [&](const ir::Instruction& one) {
      if (one.is(Op::member) && !one.type->is_pointer()) note_if_padding(one, facts);
      if (!one.is(Op::load)) return;
      for (ir::Value part = one.operands[0]; part->is_part(); part = part->operands[0])
        note_if_padding(*part, facts);
    });
  }
}

void find_atomics(const ir::Module& module, Functions functions, Facts& facts) {
  std::vector<bool> is_used(module.instruction_count());
  std::vector<u32> ids;
  for (const ir::Function* function : functions) {
    ir::each_instruction(function->body, [&](const ir::Instruction& one) {
      for (ir::Value operand : one.operands) is_used[operand->id] = true;
      const std::optional resource =
          is_atomic(one.op) ? ir::binding_of(one.operands[0]) : std::nullopt;
      if (!resource) return;
      facts.atomics.push_back(atomic_at(one, *resource));
      ids.push_back(one.id);
    });
  }
  for (std::size_t i = 0; i < ids.size(); ++i) facts.atomics[i].is_result_used = is_used[ids[i]];
}

}  // namespace quire::analysis
