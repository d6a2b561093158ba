#include "write/spirv/declarations.hpp"

#include <bit>

#include <quire/element.hpp>

namespace quire::write::spir {

using ir::Scalar;
using ir::Type;

namespace {

spv::StorageClass storage_class_of(ir::Space space) {
  using enum spv::StorageClass;
  constexpr std::array classes{Function,     Private, Workgroup,
                               PushConstant, Uniform, PhysicalStorageBuffer};
  return classes.at(static_cast<std::size_t>(space));
}

spv::BuiltIn builtin_of(ir::Input input) {
  using enum ir::Input;
  using enum spv::BuiltIn;
  static const std::map<ir::Input, spv::BuiltIn> builtins{
      {local_invocation_id, LocalInvocationId},
      {local_invocation_index, LocalInvocationIndex},
      {global_invocation_id, GlobalInvocationId},
      {workgroup_id, WorkgroupId},
      {num_workgroups, NumWorkgroups},
      {subgroup_invocation_id, SubgroupLocalInvocationId},
      {subgroup_size, SubgroupSize},
      {subgroup_id, SubgroupId},
      {num_subgroups, NumSubgroups}};
  if (!builtins.contains(input)) fail(Error::Kind::internal, "SPIR-V has no '{}'", name_of(input));
  return builtins.at(input);
}

u64 bits_of(Scalar scalar, const ir::Number& number) {
  switch (scalar) {
    case Scalar::f16: return Half(number.real).bits;
    case Scalar::f32: return std::bit_cast<u32>(static_cast<float>(number.real));
    case Scalar::f64: return std::bit_cast<u64>(number.real);
    default: return static_cast<u64>(number.integer);
  }
}

}  // namespace

Words literal(const Type& type, const ir::Number& number) {
  const u64 bits = bits_of(type.scalar, number);
  if (type.bytes <= 4) return {static_cast<u32>(bits)};
  return {static_cast<u32>(bits), static_cast<u32>(bits >> 32)};
}

Id Declarations::type(const Type* type) {
  if (type == nullptr) return binary_.type(spv::Op::OpTypeVoid);
  Id& id = type_ids_[type];
  if (id == 0) id = new_type(*type);
  return id;
}

Id Declarations::new_type(const Type& made) {
  using enum spv::Op;
  switch (made.kind) {
    case Type::Kind::scalar: return scalar_type(made);
    case Type::Kind::vector: return binary_.type(OpTypeVector, {type(made.element), made.count});
    case Type::Kind::matrix: return binary_.type(OpTypeMatrix, {type(made.element), made.count});
    case Type::Kind::array:
      return binary_.type(OpTypeArray, {type(made.element), number(made.count)});
    case Type::Kind::structure: {
      Words members;
      for (const Type::Member& member : made.members) members.push_back(type(member.type));
      return binary_.type(OpTypeStruct, members);
    }
    case Type::Kind::atomic: return type(made.element);
    case Type::Kind::pointer: return pointer_type(storage_class_of(made.space), type(made.element));
    case Type::Kind::texture: return image_type(made.texture);
    default: return binary_.type(OpTypeSampler);
  }
}

Id Declarations::scalar_type(const Type& type) {
  if (type.scalar == Scalar::boolean) return binary_.type(spv::Op::OpTypeBool);
  const auto bits = static_cast<u32>(8 * type.bytes);
  if (is_integer(type.scalar)) {
    if (bits == 64) binary_.require(spv::Capability::Int64);
    return binary_.type(spv::Op::OpTypeInt, {bits, is_signed(type.scalar) ? 1U : 0U});
  }
  if (bits != 32) binary_.require(bits == 16 ? spv::Capability::Float16 : spv::Capability::Float64);
  return binary_.type(spv::Op::OpTypeFloat, {bits});
}

Id Declarations::pointer_type(spv::StorageClass storage, Id target) {
  return binary_.type(spv::Op::OpTypePointer, {word(storage), target});
}

Id Declarations::block_type(Id member) {
  const Id block = binary_.distinct_type(spv::Op::OpTypeStruct, {member});
  binary_.decorate(block, spv::Decoration::Block);
  binary_.decorate_member(block, 0, spv::Decoration::Offset, {0});
  return block;
}

Id Declarations::pointer_to_block(const Type* pointer) {
  Id& id = block_pointers_[pointer];
  if (id != 0) return id;
  if (pointer->has(Scalar::f16)) binary_.require(spv::Capability::StorageBuffer16BitAccess);
  const Id block = block_type(type(pointer->element));
  if (pointer->access == ir::Access::read) {
    binary_.decorate_member(block, 0, spv::Decoration::NonWritable);
  } else if (is_coherent_) {
    binary_.decorate_member(block, 0, spv::Decoration::Coherent);
  }
  return id = pointer_type(spv::StorageClass::PhysicalStorageBuffer, block);
}

Id Declarations::constant(const ir::Constant& constant) {
  Id& id = constants_[&constant];
  if (id != 0) return id;
  const ir::Number* next = constant.scalars.data();
  return id = constant.is_zero() ? zero(constant.type) : composite(constant.type, next);
}

Id Declarations::zero(const Type* held) {
  if (held->is(Type::Kind::scalar)) return scalar(held, {});
  return binary_.constant(spv::Op::OpConstantNull, type(held));
}

Id Declarations::number(u32 value) { return scalar(types_.scalar(Scalar::u32), {value}); }

Id Declarations::composite(const Type* held, const ir::Number*& next) {
  if (held->is(Type::Kind::scalar)) return scalar(held, *next++);
  Words parts;
  for (u32 i = 0; i < held->part_count(); ++i) parts.push_back(composite(held->part(i), next));
  return binary_.constant(spv::Op::OpConstantComposite, type(held), parts);
}

Id Declarations::scalar(const Type* held, const ir::Number& number) {
  using enum spv::Op;
  if (held->scalar == Scalar::boolean)
    return binary_.constant(number.integer != 0 ? OpConstantTrue : OpConstantFalse, type(held));
  return binary_.constant(OpConstant, type(held), literal(*held, number));
}

Id Declarations::variable(spv::StorageClass storage, Id held, const Words& initializer) {
  const Id pointer = pointer_type(storage, held);
  const Id id = variables_.emplace_back(binary_.new_id());
  binary_.globals.add(spv::Op::OpVariable, joined({pointer, id, word(storage)}, initializer));
  return id;
}

Id Declarations::global(const ir::Instruction& global) {
  if (global.type->is_handle()) return handle(global);
  const Type& pointer = *global.type;
  if (is_resource(pointer.space)) return binding(pointer);
  Words initializer;
  if (pointer.space == ir::Space::private_) {
    initializer = {global.operands.empty() ? zero(pointer.element)
                                           : constant(global.operands[0]->constant())};
  }
  const Id id = variable(storage_class_of(pointer.space), type(pointer.element), initializer);
  if (pointer.access == ir::Access::read) binary_.decorate(id, spv::Decoration::NonWritable);
  binary_.name(id, global.name);
  return id;
}

Id Declarations::binding(const Type& pointer) {
  const Type& words = *pointer.element;
  if (pointer.space == ir::Space::storage || words.element != types_.scalar(Scalar::u32))
    fail(Error::Kind::internal, "SPIR-V reaches a '{}' only by address", words.name);
  const Id array =
      binary_.distinct_type(spv::Op::OpTypeArray, {type(words.element), number(words.count)});
  binary_.decorate(array, spv::Decoration::ArrayStride, {sizeof(u32)});
  const Id id = variable(storage_class_of(pointer.space), block_type(array));
  if (pointer.space == ir::Space::uniform) {
    binary_.decorate(id, spv::Decoration::DescriptorSet, {0});
    binary_.decorate(id, spv::Decoration::Binding, {0});
  }
  return id;
}

Id Declarations::input(ir::Input input) {
  Id& id = inputs_[input];
  if (id != 0) return id;
  if (is_per_subgroup(input)) binary_.require(spv::Capability::GroupNonUniform);
  id = variable(spv::StorageClass::Input, type(type_of(types_, input)));
  binary_.decorate(id, spv::Decoration::BuiltIn, {word(builtin_of(input))});
  return id;
}

}  // namespace quire::write::spir
