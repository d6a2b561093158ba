#include "backend/wgpu/compiler.hpp"

#include "backend/native/host.hpp"

namespace quire::backend::wgpu {

namespace {

BindGroupLayoutHandle make_layout(WGPUDevice device, std::span<const SlotType> slots) {
  std::vector<WGPUBindGroupLayoutEntry> entries(slots.size());
  for (u32 i = 0; i < entries.size(); ++i) {
    entries[i].binding = i;
    entries[i].visibility = WGPUShaderStage_Compute;
    entries[i].buffer.hasDynamicOffset = slots[i].kind == SlotKind::immediate ? 1 : 0;
    entries[i].buffer.type = slots[i].kind == SlotKind::read_write ? WGPUBufferBindingType_Storage
                             : slots[i].kind == SlotKind::read
                                 ? WGPUBufferBindingType_ReadOnlyStorage
                                 : WGPUBufferBindingType_Uniform;
  }
  WGPUBindGroupLayoutDescriptor descriptor{};
  descriptor.entryCount = entries.size();
  descriptor.entries = entries.data();
  return BindGroupLayoutHandle(api().DeviceCreateBindGroupLayout(device, &descriptor));
}

}  // namespace

std::shared_ptr<WgpuPipeline> build_pipeline(WGPUDevice device, const Shader& shader,
                                             const std::string& error) {
  auto pipeline = std::make_shared<WgpuPipeline>();
  native::on_large_stack([&] {
    WGPUShaderSourceWGSL code{.chain = {nullptr, WGPUSType_ShaderSourceWGSL},
                              .code = view_of(shader.wgsl)};
    const WGPUShaderModuleDescriptor module_descriptor{&code.chain, view_of("wgsl")};
    const ShaderModuleHandle module(api().DeviceCreateShaderModule(device, &module_descriptor));
    if (!error.empty()) return;

    pipeline->layout = make_layout(device, shader.slots);
    WGPUBindGroupLayout group = pipeline->layout.get();
    WGPUPipelineLayoutDescriptor layout_descriptor{};
    layout_descriptor.bindGroupLayoutCount = 1;
    layout_descriptor.bindGroupLayouts = &group;
    const PipelineLayoutHandle layout(api().DeviceCreatePipelineLayout(device, &layout_descriptor));

    WGPUComputePipelineDescriptor descriptor{};
    descriptor.layout = layout.get();
    descriptor.compute.module = module.get();
    descriptor.compute.entryPoint = view_of("quire_main");
    pipeline->handle.reset(api().DeviceCreateComputePipeline(device, &descriptor));
  });
  return error.empty() ? pipeline : nullptr;
}

}  // namespace quire::backend::wgpu
