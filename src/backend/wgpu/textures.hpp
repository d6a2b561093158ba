// Textures and samplers, in wgpu's descriptors.
#pragma once

#include "backend/wgpu/objects.hpp"

namespace quire::backend::wgpu {

WGPUTextureFormat wgpu_format(const Format& format);
WGPUTextureViewDimension wgpu_dimension(Dimension dimension);

WGPUTextureDescriptor descriptor_of(const TextureShape& shape, Uses uses);
WGPUTextureViewDescriptor descriptor_of(const TextureView& view, const HandleType& type);
WGPUSamplerDescriptor descriptor_of(const Sampling& sampling);

/// Throws if quire does not know its format.
sharing::ForeignTexture describe(const Functions& api, WGPUTexture texture);

}  // namespace quire::backend::wgpu
