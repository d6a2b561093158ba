#include "passes/shape.hpp"

namespace quire::passes {

bool fits_uniform_buffer(const ir::Instruction& resource) {
  return resource.type->space != ir::Space::storage && has_uniform_layout(*resource.type->element);
}

std::vector<Slot> slots_for(const ir::Module& module, const Shape& shape) {
  std::vector<Slot> slots{{Slot::Role::parameters, SlotKind::immediate}};
  for (u32 r = 0; r < module.bindings.size(); ++r) {
    const ir::Instruction& resource = *module.bindings[r];
    const ResourceShape& bound = shape.resources[r];
    const SlotKind kind = bound.immediate                                   ? SlotKind::immediate
                          : resource.type->access == ir::Access::read_write ? SlotKind::read_write
                          : fits_uniform_buffer(resource)                   ? SlotKind::uniform
                                                                            : SlotKind::read;
    const bool has_array = resource.type->element->runtime_array() != nullptr;
    const bool has_header = has_array && resource.type->element->header_bytes() > 0;
    if (!has_array || has_header) {
      slots.push_back(
          {Slot::Role::whole, kind, r, 0, bound.split_header ? Addressing{} : bound.addressing});
    }
    if (!has_array || bound.shares || (has_header && !bound.split_header)) continue;
    for (u32 page = 0; page < bound.pages; ++page)
      slots.push_back({Slot::Role::page, kind, r, page, bound.addressing});
  }
  if (shape.layout == Layout::indirect)
    slots.push_back({Slot::Role::indirect_count, SlotKind::uniform});
  if (shape.checked) slots.push_back({Slot::Role::fault, SlotKind::read_write});
  return slots;
}

std::vector<SlotType> types_of(const ir::Module& module, std::span<const Slot> slots) {
  std::vector<SlotType> types;
  for (const Slot& slot : slots) {
    const u64 bytes = module.bindings[types.size()]->type->element->bytes;
    types.push_back({slot.kind,
                     slot.kind == SlotKind::immediate ? narrow<u32>(round_up(bytes, 4)) : 0,
                     slot.addressing.page_bytes});
  }
  return types;
}

}  // namespace quire::passes
