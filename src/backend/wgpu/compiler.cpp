#include "backend/wgpu/compiler.hpp"

#include "backend/wgpu/textures.hpp"

namespace quire::backend::wgpu {

namespace {

void describe_slot(const SlotType& slot, WGPUBindGroupLayoutEntry& entry) {
  entry.buffer.hasDynamicOffset = slot.kind == SlotKind::immediate ? 1 : 0;
  entry.buffer.type = slot.kind == SlotKind::read_write ? WGPUBufferBindingType_Storage
                      : slot.kind == SlotKind::read     ? WGPUBufferBindingType_ReadOnlyStorage
                                                        : WGPUBufferBindingType_Uniform;
}

void describe_slot(const HandleSlot& slot, WGPUBindGroupLayoutEntry& entry) {
  const HandleType& type = slot.type;
  const std::array samples{
      slot.filters ? WGPUTextureSampleType_Float : WGPUTextureSampleType_UnfilterableFloat,
      WGPUTextureSampleType_Sint, WGPUTextureSampleType_Uint, WGPUTextureSampleType_Depth};
  switch (type.kind) {
    case HandleType::Kind::sampled:
      entry.texture = {nullptr, samples[static_cast<std::size_t>(type.channel)],
                       wgpu_dimension(type.dimension), type.multisampled ? 1U : 0U};
      break;
    case HandleType::Kind::storage:
      entry.storageTexture = {nullptr,
                              type.use == use::storage        ? WGPUStorageTextureAccess_WriteOnly
                              : type.use == use::storage_read ? WGPUStorageTextureAccess_ReadOnly
                                                              : WGPUStorageTextureAccess_ReadWrite,
                              wgpu_format(*type.format), wgpu_dimension(type.dimension)};
      break;
    case HandleType::Kind::sampler:
      entry.sampler.type =
          slot.filters ? WGPUSamplerBindingType_Filtering : WGPUSamplerBindingType_NonFiltering;
      break;
    case HandleType::Kind::comparison_sampler:
      entry.sampler.type = WGPUSamplerBindingType_Comparison;
  }
}

Handle<WGPUBindGroupLayout> make_layout(const Functions& api, WGPUDevice device,
                                        const Shader& shader) {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  const auto add = [&](const auto& slot) {
    entries.push_back(
        {.binding = static_cast<u32>(entries.size()), .visibility = WGPUShaderStage_Compute});
    describe_slot(slot, entries.back());
  };
  std::ranges::for_each(shader.slots, add);
  std::ranges::for_each(shader.handles, add);
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(),
                                                 .entries = entries.data()};
  return api.own(api.DeviceCreateBindGroupLayout(device, &descriptor));
}

}  // namespace

std::shared_ptr<WgpuPipeline> build_pipeline(const Functions& api, WGPUDevice device,
                                             const Shader& shader) {
  WGPUShaderSourceWGSL code{.chain = {nullptr, WGPUSType_ShaderSourceWGSL},
                            .code = view_of(shader.wgsl)};
  const WGPUShaderModuleDescriptor module_descriptor{&code.chain, view_of("wgsl")};
  const Handle<WGPUShaderModule> module =
      api.own(api.DeviceCreateShaderModule(device, &module_descriptor));

  auto pipeline = std::make_shared<WgpuPipeline>();
  pipeline->handles = shader.handles;
  pipeline->layout = make_layout(api, device, shader);
  WGPUBindGroupLayout group = pipeline->layout.get();
  const WGPUPipelineLayoutDescriptor groups{.bindGroupLayoutCount = 1, .bindGroupLayouts = &group};
  const Handle<WGPUPipelineLayout> layout =
      api.own(api.DeviceCreatePipelineLayout(device, &groups));

  const WGPUComputePipelineDescriptor descriptor{
      .layout = layout.get(),
      .compute = {.module = module.get(), .entryPoint = view_of("quire_main")}};
  pipeline->handle = api.own(api.DeviceCreateComputePipeline(device, &descriptor));
  return pipeline;
}

}  // namespace quire::backend::wgpu
