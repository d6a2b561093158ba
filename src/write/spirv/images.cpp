// The types of textures, and the instructions on them.

#include <algorithm>

#include "ir/textures.hpp"
#include "support/formats.hpp"
#include "write/spirv/instructions.hpp"

namespace quire::write::spir {

using ir::Instruction;
using ir::Op;
using ir::Texture;

namespace {

spv::ImageFormat image_format_of(std::string_view name) {
  using enum spv::ImageFormat;
  // In the order of the table of formats.
  constexpr std::array plain{
      R8,     R8Snorm, R8ui,        R8i,      R16,      R16Snorm, R16ui,    R16i,       R16f,
      R32ui,  R32i,    R32f,        Rg8,      Rg8Snorm, Rg8ui,    Rg8i,     Rg16,       Rg16Snorm,
      Rg16ui, Rg16i,   Rg16f,       Rg32ui,   Rg32i,    Rg32f,    Rgba8,    Rgba8Snorm, Rgba8ui,
      Rgba8i, Rgba16,  Rgba16Snorm, Rgba16ui, Rgba16i,  Rgba16f,  Rgba32ui, Rgba32i,    Rgba32f};
  if (const std::size_t index = index_of(format_named(name)); index < plain.size())
    return plain[index];
  return name == "rgb10a2unorm"    ? Rgb10A2
         : name == "rgb10a2uint"   ? Rgb10a2ui
         : name == "rg11b10ufloat" ? R11fG11fB10f
                                   : Unknown;
}

}  // namespace

Id Declarations::image_type(const Texture& texture) {
  using enum spv::Capability;
  constexpr std::array dimensions{spv::Dim::Dim1D, spv::Dim::Dim2D, spv::Dim::Dim3D,
                                  spv::Dim::Cube};
  const bool is_storage = texture.kind == Texture::Kind::storage;
  const auto format = is_storage ? image_format_of(texture.format) : spv::ImageFormat::Unknown;
  binary_.require(ImageQuery);
  if (texture.shape == Texture::Shape::d1) binary_.require(is_storage ? Image1D : Sampled1D);
  if (texture.shape == Texture::Shape::cube && texture.arrayed) binary_.require(SampledCubeArray);
  if (format != spv::ImageFormat::Unknown) {
    binary_.require(StorageImageExtendedFormats);
  } else if (is_storage) {
    if (texture.access != ir::Access::write) binary_.require(StorageImageReadWithoutFormat);
    if (texture.access != ir::Access::read) binary_.require(StorageImageWriteWithoutFormat);
  }
  return binary_.type(spv::Op::OpTypeImage,
                      {type(types_.scalar(texture.channel)),
                       word(dimensions[static_cast<std::size_t>(texture.shape)]),
                       word(texture.kind == Texture::Kind::depth), word(texture.arrayed),
                       word(texture.multisampled), is_storage ? 2U : 1U, word(format)});
}

Id Declarations::handle(const Instruction& global) {
  using enum spv::Decoration;
  const Id id = variable(spv::StorageClass::UniformConstant, type(global.type));
  binary_.name(id, global.name);
  binary_.decorate(id, DescriptorSet, {1});
  binary_.decorate(id, Binding, {global.index()});
  if (const Texture& texture = global.type->texture; texture.kind == Texture::Kind::storage) {
    if (texture.access == ir::Access::read) binary_.decorate(id, NonWritable);
    if (texture.access == ir::Access::write) binary_.decorate(id, NonReadable);
    if (texture.access == ir::Access::read_write && is_coherent_) binary_.decorate(id, Coherent);
  }
  return id;
}

Id Instructions::on_texture(const Instruction& instruction) {
  using enum spv::Op;
  const ir::TextureCall call(instruction);
  const Id image = emit(OpLoad, call.texture->type, {id_of(*call.texture)});
  if (instruction.is(Op::texture_num_levels))
    return emit(OpImageQueryLevels, instruction.type, {image});
  if (instruction.is(Op::texture_num_samples))
    return emit(OpImageQuerySamples, instruction.type, {image});
  if (call.coordinates == nullptr) return image_size(instruction, call, image);
  return call.sampler != nullptr ? sample(instruction, call, image)
                                 : texel(instruction, call, image);
}

Id Instructions::image_size(const Instruction& query, const ir::TextureCall& call, Id image) {
  using enum spv::Op;
  const Texture& texture = call.texture->type->texture;
  // The count of layers follows the width and the height.
  const ir::Type* type = texture.arrayed ? types_.vector(ir::Scalar::u32, 3) : query.type;
  const Id level = call.level != nullptr ? id_of(*call.level) : declarations_.number(0);
  const Id size = has_levels(texture) ? emit(OpImageQuerySizeLod, type, {image, level})
                                      : emit(OpImageQuerySize, type, {image});
  if (!texture.arrayed) return size;
  return query.is(Op::texture_num_layers) ? emit(OpCompositeExtract, query.type, {size, 2})
                                          : emit(OpVectorShuffle, query.type, {size, size, 0, 1});
}

Id Instructions::as_float(const Instruction& number) {
  const ir::Scalar scalar = number.type->scalar;
  if (is_float(scalar)) return id_of(number);
  return emit(is_signed(scalar) ? spv::Op::OpConvertSToF : spv::Op::OpConvertUToF,
              types_.scalar(ir::Scalar::f32), {id_of(number)});
}

Id Instructions::position_of(const ir::TextureCall& call) {
  if (call.layer == nullptr) return id_of(*call.coordinates);
  const ir::Type& within = *call.coordinates->type;
  const Id layer = is_float(within.scalar) ? as_float(*call.layer) : id_of(*call.layer);
  return emit(spv::Op::OpCompositeConstruct, types_.vector(within.scalar, within.count + 1),
              {id_of(*call.coordinates), layer});
}

Id Instructions::read_image(spv::Op op, const ir::Type* result, const Words& operands) {
  // SPIR-V gives a depth as the first of four.
  const Id all = emit(op, types_.vector(result->scalar, 4), operands);
  return result->count == 4 ? all : emit(spv::Op::OpCompositeExtract, result, {all, 0});
}

Id Instructions::texel(const Instruction& access, const ir::TextureCall& call, Id image) {
  using Mask = spv::ImageOperandsMask;
  const Words place{image, position_of(call)};
  if (call.stored != nullptr) {
    code.add(spv::Op::OpImageWrite, joined(place, Words{id_of(*call.stored)}));
    return 0;
  }
  if (call.level == nullptr) return read_image(spv::Op::OpImageRead, access.type, place);
  const Mask which = call.texture->type->texture.multisampled ? Mask::Sample : Mask::Lod;
  return read_image(spv::Op::OpImageFetch, access.type,
                    joined(place, Words{word(which), id_of(*call.level)}));
}

Id Instructions::sample(const Instruction& instruction, const ir::TextureCall& call, Id image) {
  using enum spv::Op;
  using Mask = spv::ImageOperandsMask;
  const Id sampler = emit(OpLoad, call.sampler->type, {id_of(*call.sampler)});
  const Id pair = binary_.type(OpTypeSampledImage, {declarations_.type(call.texture->type)});
  const Id position = position_of(call);
  const bool gathers = instruction.op <= Op::texture_gather_compare;

  Words operands{binary_.new_id(), position};
  if (call.depth != nullptr) {
    operands.push_back(id_of(*call.depth));
  } else if (gathers) {
    operands.push_back(call.component != nullptr ? id_of(*call.component)
                                                 : declarations_.number(0));
  }
  Words extra{0};
  if (call.gradients[0] != nullptr) {
    extra = joined({word(Mask::Grad)}, ids_of(call.gradients));
  } else if (!gathers) {
    extra = {word(Mask::Lod), call.level != nullptr
                                  ? as_float(*call.level)
                                  : declarations_.zero(types_.scalar(ir::Scalar::f32))};
  }
  if (call.offset != nullptr) {
    extra[0] |= word(Mask::ConstOffset);
    extra.push_back(id_of(*call.offset));
  }
  if (extra[0] != 0) operands = joined(std::move(operands), extra);

  code.add(OpSampledImage, {pair, operands[0], image, sampler});
  if (call.depth == nullptr)
    return read_image(gathers ? OpImageGather : OpImageSampleExplicitLod, instruction.type,
                      operands);
  return emit(gathers ? OpImageDrefGather : OpImageSampleDrefExplicitLod, instruction.type,
              operands);
}

}  // namespace quire::write::spir
