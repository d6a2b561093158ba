#include "backend/wgpu/textures.hpp"

namespace quire::backend::wgpu {

WGPUTextureFormat wgpu_format(const Format& format) {
  // In the order of the table of formats.
  constexpr auto plain = std::to_array<u32>(
      {WGPUTextureFormat_R8Unorm, WGPUTextureFormat_R8Snorm, WGPUTextureFormat_R8Uint,
       WGPUTextureFormat_R8Sint, WGPUNativeTextureFormat_R16Unorm, WGPUNativeTextureFormat_R16Snorm,
       WGPUTextureFormat_R16Uint, WGPUTextureFormat_R16Sint, WGPUTextureFormat_R16Float,
       WGPUTextureFormat_R32Uint, WGPUTextureFormat_R32Sint, WGPUTextureFormat_R32Float,
       // Two channels.
       WGPUTextureFormat_RG8Unorm, WGPUTextureFormat_RG8Snorm, WGPUTextureFormat_RG8Uint,
       WGPUTextureFormat_RG8Sint, WGPUNativeTextureFormat_Rg16Unorm,
       WGPUNativeTextureFormat_Rg16Snorm, WGPUTextureFormat_RG16Uint, WGPUTextureFormat_RG16Sint,
       WGPUTextureFormat_RG16Float, WGPUTextureFormat_RG32Uint, WGPUTextureFormat_RG32Sint,
       WGPUTextureFormat_RG32Float,
       // Four.
       WGPUTextureFormat_RGBA8Unorm, WGPUTextureFormat_RGBA8Snorm, WGPUTextureFormat_RGBA8Uint,
       WGPUTextureFormat_RGBA8Sint, WGPUNativeTextureFormat_Rgba16Unorm,
       WGPUNativeTextureFormat_Rgba16Snorm, WGPUTextureFormat_RGBA16Uint,
       WGPUTextureFormat_RGBA16Sint, WGPUTextureFormat_RGBA16Float, WGPUTextureFormat_RGBA32Uint,
       WGPUTextureFormat_RGBA32Sint, WGPUTextureFormat_RGBA32Float, WGPUTextureFormat_BGRA8Unorm,
       WGPUTextureFormat_RGBA8UnormSrgb, WGPUTextureFormat_BGRA8UnormSrgb,
       // Packed.
       WGPUTextureFormat_RGB10A2Unorm, WGPUTextureFormat_RGB10A2Uint,
       WGPUTextureFormat_RG11B10Ufloat, WGPUTextureFormat_RGB9E5Ufloat,
       // Depth and stencil.
       WGPUTextureFormat_Depth16Unorm, WGPUTextureFormat_Depth32Float,
       WGPUTextureFormat_Depth24Plus, WGPUTextureFormat_Depth24PlusStencil8,
       WGPUTextureFormat_Depth32FloatStencil8, WGPUTextureFormat_Stencil8});
  return static_cast<WGPUTextureFormat>(format.is_compressed() ? WGPUTextureFormat_BC1RGBAUnorm +
                                                                     compressed_index_of(format)
                                                               : plain.at(index_of(format)));
}

WGPUTextureViewDimension wgpu_dimension(Dimension dimension) {
  return static_cast<WGPUTextureViewDimension>(WGPUTextureViewDimension_1D +
                                               static_cast<u32>(dimension));
}

WGPUTextureDescriptor descriptor_of(const TextureShape& shape, Uses uses) {
  return {.label = view_of("quire texture"),
          .usage = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst |
                   WGPUTextureUsage_TextureBinding |
                   ((uses & use::any_storage) != 0 ? WGPUTextureUsage_StorageBinding : 0),
          .dimension = static_cast<WGPUTextureDimension>(WGPUTextureDimension_1D + shape.axes - 1),
          .size = {shape.size[0], shape.size[1], shape.slices()},
          .format = wgpu_format(*shape.format),
          .mipLevelCount = shape.levels,
          .sampleCount = 1};
}

WGPUTextureViewDescriptor descriptor_of(const TextureView& view, const HandleType& type) {
  return {.dimension = wgpu_dimension(type.dimension),
          .baseMipLevel = view.part.first_level,
          .mipLevelCount = view.part.levels,
          .baseArrayLayer = view.part.first_layer,
          .arrayLayerCount = view.part.layers,
          .aspect = !view.texture->shape.format->has_stencil ? WGPUTextureAspect_All
                    : type.channel == Channel::u32           ? WGPUTextureAspect_StencilOnly
                                                             : WGPUTextureAspect_DepthOnly};
}

WGPUSamplerDescriptor descriptor_of(const Sampling& sampling) {
  const auto address = [&](std::size_t axis) {
    return static_cast<WGPUAddressMode>(WGPUAddressMode_ClampToEdge + sampling.address[axis]);
  };
  const WGPUFilterMode filter = sampling.is_linear ? WGPUFilterMode_Linear : WGPUFilterMode_Nearest;
  return {.addressModeU = address(0),
          .addressModeV = address(1),
          .addressModeW = address(2),
          .magFilter = filter,
          .minFilter = filter,
          .mipmapFilter = sampling.is_linear_between_levels ? WGPUMipmapFilterMode_Linear
                                                            : WGPUMipmapFilterMode_Nearest,
          .lodMaxClamp = 32,
          .compare = static_cast<WGPUCompareFunction>(sampling.compare),
          .maxAnisotropy = 1};
}

sharing::ForeignTexture describe(const Functions& api, WGPUTexture texture) {
  const std::span all = formats();
  const auto format = std::ranges::find(all, api.TextureGetFormat(texture), wgpu_format);
  if (format == all.end()) fail("the texture has a format that WGSL cannot read");
  const u32 axes = api.TextureGetDimension(texture) - WGPUTextureDimension_1D + 1U;
  const u32 slices = api.TextureGetDepthOrArrayLayers(texture);
  return {to_handle(texture),
          {&*format,
           axes,
           {api.TextureGetWidth(texture), api.TextureGetHeight(texture), axes == 3 ? slices : 1},
           axes == 3 ? 1 : slices,
           api.TextureGetMipLevelCount(texture),
           api.TextureGetSampleCount(texture)},
          sharing::uses_of_webgpu_texture(api.TextureGetUsage(texture))};
}

}  // namespace quire::backend::wgpu
