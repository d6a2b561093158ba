#include "write/spirv/instructions.hpp"

#include "write/spirv/opcodes.hpp"

namespace quire::write::spir {

using ir::Instruction;
using ir::Op;
using ir::Type;

Instructions::Instructions(const ir::Module& module, Binary& binary, Declarations& declarations,
                           bool marks_floats)
    : types_(module.types()),
      binary_(binary),
      declarations_(declarations),
      marks_floats_(marks_floats),
      values_(module.instruction_count()),
      functions_(module.function_count()) {}

Id Instructions::id_of(const ir::Function& function) {
  Id& id = functions_[function.id];
  if (id == 0) id = binary_.new_id();
  return id;
}

Id Instructions::id_of(const Instruction& value) {
  Id& id = values_[value.id];
  if (id == 0 && value.is(Op::constant)) id = declarations_.constant(value.constant());
  if (id == 0 && value.is(Op::global)) id = declarations_.global(value);
  return id;
}

Words Instructions::ids_of(std::span<const ir::Value> values) {
  Words ids;
  for (ir::Value value : values) ids.push_back(id_of(*value));
  return ids;
}

Id Instructions::declare(const Instruction& parameter) {
  return values_[parameter.id] = binary_.new_id();
}

void Instructions::load_input(const Instruction& parameter) {
  values_[parameter.id] =
      emit(spv::Op::OpLoad, parameter.type, {declarations_.input(parameter.input())});
}

void Instructions::write(const Instruction& instruction) {
  values_[instruction.id] = result_of(instruction);
}

Id Instructions::result_of(const Instruction& instruction) {
  using Memory = spv::MemorySemanticsMask;
  const ir::Values& operands = instruction.operands;
  const Type* type = instruction.type;
  switch (instruction.op) {
    case Op::var: return variable(instruction);
    case Op::load:
    case Op::store: return access(instruction);
    case Op::pointer_at: return pointer_at(instruction);
    case Op::member:
    case Op::element: return part(instruction);
    case Op::swizzle: return swizzle(instruction);
    case Op::construct: return emit(spv::Op::OpCompositeConstruct, type, ids_of(operands));
    case Op::let: return id_of(*operands[0]);
    case Op::call: {
      const Id callee = id_of(instruction.callee());
      return emit(spv::Op::OpFunctionCall, type, joined({callee}, ids_of(operands)));
    }
    case Op::select:
      return emit(spv::Op::OpSelect, type,
                  {id_of(*operands[2]), id_of(*operands[1]), id_of(*operands[0])});
    case Op::storage_barrier: return barrier(spv::Scope::Workgroup, Memory::UniformMemory);
    case Op::texture_barrier: return barrier(spv::Scope::Workgroup, Memory::ImageMemory);
    case Op::workgroup_barrier: return barrier(spv::Scope::Workgroup, Memory::WorkgroupMemory);
    case Op::subgroup_barrier:
      binary_.require(spv::Capability::GroupNonUniform);
      return barrier(spv::Scope::Subgroup, Memory::UniformMemory | Memory::WorkgroupMemory);
    default: break;
  }
  if (is_atomic(instruction.op)) return atomic(instruction);
  if (ir::is_on_texture(instruction.op)) return on_texture(instruction);
  const bool is_collective = effect_of(instruction.op) == ir::Effect::subgroup;
  return is_collective ? collective(instruction) : compute(instruction);
}

Id Instructions::emit(spv::Op op, const Type* type, const Words& operands) {
  const Words result{declarations_.type(type), binary_.new_id()};
  code.add(op, joined(result, operands));
  return result[1];
}

Id Instructions::variable(const Instruction& var) {
  const Id id = binary_.new_id();
  binary_.name(id, var.name);
  variables.add(spv::Op::OpVariable,
                {declarations_.type(var.type), id, word(spv::StorageClass::Function)});
  // An initializer would run once for the function, and not for each turn of a loop.
  code.add(spv::Op::OpStore, {id, var.operands.empty() ? declarations_.zero(var.type->element)
                                                       : id_of(*var.operands[0])});
  return id;
}

Id Instructions::access(const Instruction& load_or_store) {
  Words operands = ids_of(load_or_store.operands);
  if (const Instruction& pointer = *load_or_store.operands[0]; pointer.is(Op::pointer_at))
    operands.insert(operands.end(), {word(spv::MemoryAccessMask::Aligned), pointer.index()});
  if (load_or_store.is(Op::load)) return emit(spv::Op::OpLoad, load_or_store.type, operands);
  code.add(spv::Op::OpStore, operands);
  return 0;
}

Id Instructions::pointer_at(const Instruction& pointer) {
  const Id block = binary_.new_id();
  code.add(spv::Op::OpConvertUToPtr,
           {declarations_.pointer_to_block(pointer.type), block, id_of(*pointer.operands[0])});
  return emit(spv::Op::OpAccessChain, pointer.type, {block, declarations_.number(0)});
}

Id Instructions::part(const Instruction& part) {
  const Instruction& whole = *part.operands[0];
  Words operands{id_of(whole)};
  if (whole.type->is_pointer()) {
    if (whole.is(Op::global) && is_resource(whole.type->space))
      operands.push_back(declarations_.number(0));
    operands.push_back(part.is(Op::member) ? declarations_.number(part.index())
                                           : id_of(*part.operands[1]));
    return emit(spv::Op::OpAccessChain, part.type, operands);
  }
  const std::optional<i64> place =
      part.is(Op::member) ? part.index() : ir::known_integer(*part.operands[1]);
  operands.push_back(place ? static_cast<u32>(*place) : id_of(*part.operands[1]));
  return emit(place ? spv::Op::OpCompositeExtract : spv::Op::OpVectorExtractDynamic, part.type,
              operands);
}

Id Instructions::swizzle(const Instruction& swizzle) {
  const Id vector = id_of(*swizzle.operands[0]);
  Words operands{vector, vector};
  for (u32 i = 0; i < swizzle.type->count; ++i) operands.push_back(swizzle.lanes()[i]);
  return emit(spv::Op::OpVectorShuffle, swizzle.type, operands);
}

Id Instructions::compute(const Instruction& operation) {
  const Opcode opcode = opcode_of(operation);
  const Words operands = ids_of(operation.operands);
  const auto* extended = std::get_if<GLSLstd450>(&opcode);
  const Id id = extended == nullptr ? emit(std::get<spv::Op>(opcode), operation.type, operands)
                                    : emit(spv::Op::OpExtInst, operation.type,
                                           joined({binary_.glsl(), word(*extended)}, operands));
  if (marks_floats_ && is_float(operation.operands[0]->type->scalar) && !operation.is(Op::bitcast))
    binary_.decorate(id, spv::Decoration::NoContraction);
  return id;
}

Id Instructions::atomic(const Instruction& call) {
  const Instruction& pointer = *call.operands[0];
  const bool is_storage = pointer.type->space == ir::Space::storage;
  const Words target{
      id_of(pointer),
      declarations_.number(word(is_storage ? spv::Scope::Device : spv::Scope::Workgroup)),
      declarations_.number(word(spv::MemorySemanticsMask::MaskNone))};
  if (pointer.type->element->bytes == 8) binary_.require(spv::Capability::Int64Atomics);
  if (call.is(Op::atomic_compare_exchange_weak)) return compare_exchange(call, target);

  const auto op = std::get<spv::Op>(opcode_of(call));
  if (op == spv::Op::OpAtomicFAddEXT) binary_.require(spv::Capability::AtomicFloat32AddEXT);
  if (op == spv::Op::OpAtomicFMinEXT || op == spv::Op::OpAtomicFMaxEXT)
    binary_.require(spv::Capability::AtomicFloat32MinMaxEXT);
  const Words operands = joined(target, ids_of(std::span(call.operands).subspan(1)));
  if (call.type != nullptr) return emit(op, call.type, operands);
  code.add(op, operands);
  return 0;
}

Id Instructions::compare_exchange(const Instruction& call, const Words& target) {
  const Id expected = id_of(*call.operands[1]);
  const Words rest{/*on failure*/ target.back(), id_of(*call.operands[2]), expected};
  const Id old = emit(spv::Op::OpAtomicCompareExchange, call.type->part(0), joined(target, rest));
  const Id exchanged = emit(spv::Op::OpIEqual, call.type->part(1), {old, expected});
  return emit(spv::Op::OpCompositeConstruct, call.type, {old, exchanged});
}

Id Instructions::barrier(spv::Scope scope, spv::MemorySemanticsMask memory) {
  const Id those = declarations_.number(word(scope));
  const Id order = declarations_.number(word(memory | spv::MemorySemanticsMask::AcquireRelease));
  code.add(spv::Op::OpControlBarrier, {those, those, order});
  return 0;
}

Id Instructions::collective(const Instruction& call) {
  const Collective& form = collective_of(call.op);
  binary_.require(form.capability);
  Words operands{declarations_.number(word(spv::Scope::Subgroup))};
  if (form.sweep) operands.push_back(word(*form.sweep));
  operands = joined(std::move(operands), ids_of(call.operands));
  if (form.direction) operands.push_back(declarations_.number(*form.direction));
  return emit(std::get<spv::Op>(opcode_of(call)), call.type, operands);
}

}  // namespace quire::write::spir
