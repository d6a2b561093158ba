#include "backend/wgpu/adapters.hpp"

#include <algorithm>
#include <map>

#include "backend/native/cpu_driver.hpp"
#include "backend/native/memory.hpp"
#include "backend/webgpu_formats.hpp"
#include "backend/wgpu/video_memory.hpp"

namespace quire::backend::wgpu {

namespace {

Capabilities capabilities_of(const WGPULimits& limits, bool is_cpu) {
  Capabilities device;
  device.workgroup_size = {limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY,
                           limits.maxComputeWorkgroupSizeZ};
  device.workgroup_invocations = limits.maxComputeInvocationsPerWorkgroup;
  device.workgroup_bytes = limits.maxComputeWorkgroupStorageSize;
  device.workgroups = limits.maxComputeWorkgroupsPerDimension;
  device.bindings = limits.maxBindingsPerBindGroup;
  device.storage_buffers = limits.maxStorageBuffersPerShaderStage;
  device.uniform_buffers = limits.maxUniformBuffersPerShaderStage;
  device.immediates = limits.maxDynamicUniformBuffersPerPipelineLayout;
  device.storage_bytes = std::min(limits.maxStorageBufferBindingSize, limits.maxBufferSize);
  device.uniform_bytes = limits.maxUniformBufferBindingSize;
  device.textures = {.size = {limits.maxTextureDimension1D, limits.maxTextureDimension2D,
                              limits.maxTextureDimension3D},
                     .layers = limits.maxTextureArrayLayers,
                     .sampled = limits.maxSampledTexturesPerShaderStage,
                     .storage = limits.maxStorageTexturesPerShaderStage,
                     .samplers = limits.maxSamplersPerShaderStage};
  if (is_cpu) device.resident_threads = cpu_resident_threads;
  return device;
}

/// `take` asks for a feature, and gives whether it is there.
std::array<Uses, format_count> format_uses(const std::function<bool(u32)>& take, bool is_vulkan) {
  const std::map<std::string_view, bool> standard{
      {"texture-compression-bc", take(WGPUFeatureName_TextureCompressionBC)},
      {"texture-compression-etc2", take(WGPUFeatureName_TextureCompressionETC2)},
      {"texture-compression-astc", take(WGPUFeatureName_TextureCompressionASTC)},
      {"depth32float-stencil8", take(WGPUFeatureName_Depth32FloatStencil8)},
      {"bgra8unorm-storage", take(WGPUFeatureName_BGRA8UnormStorage)},
      {"float32-filterable", take(WGPUFeatureName_Float32Filterable)}};
  std::array uses = webgpu_format_uses(
      [&](const char* name) { return standard.contains(name) && standard.at(name); });

  const bool has_16_bit_norms = take(WGPUNativeFeature_TextureFormat16bitNorm);
  // It does not say what more an adapter can do, but on Vulkan that is known.
  const bool has_all_storage =
      is_vulkan && take(WGPUNativeFeature_TextureAdapterSpecificFormatFeatures);
  for (const Format& format : formats()) {
    Uses& own = uses[index_of(format)];
    if (!format.is_storage || format.has("bgra")) continue;
    if (own == 0 && has_16_bit_norms) own = use::sampled | use::filtered | use::cube | use::copies;
    if (own != 0 && has_all_storage) own |= use::any_storage;
  }
  return uses;
}

/// `device` is null unless it is the application's.
FoundAdapter inspect(const Functions& api, std::shared_ptr<WGPUInstanceImpl> instance,
                     WGPUAdapter raw, WGPUDevice device) {
  FoundAdapter found{&api, std::move(instance), api.own(raw), {}, {}, {}};
  Adapter& adapter = found.description.adapter;
  WGPUAdapterInfo info{};
  api.AdapterGetInfo(raw, &info);
  adapter.backend = "webgpu";
  adapter.name = string_of(info.device);
  adapter.driver = string_of(info.vendor) + " " + string_of(info.description);
  adapter.kind = info.adapterType == WGPUAdapterType_DiscreteGPU     ? Adapter::Kind::discrete
                 : info.adapterType == WGPUAdapterType_IntegratedGPU ? Adapter::Kind::integrated
                 : info.adapterType == WGPUAdapterType_CPU           ? Adapter::Kind::cpu
                                                                     : Adapter::Kind::other;
  found.pci_ids = {info.vendorID, info.deviceID};
  const bool is_vulkan = info.backendType == WGPUBackendType_Vulkan;
  const bool is_metal = info.backendType == WGPUBackendType_Metal;
  api.AdapterInfoFreeMembers(info);

  constexpr std::array<std::pair<u32, std::string_view>, 6> wanted{{
      {WGPUFeatureName_ShaderF16, "f16"},
      {WGPUNativeFeature_ShaderF64, "f64"},
      {WGPUNativeFeature_ShaderInt64, "i64"},
      {WGPUNativeFeature_Subgroup, "subgroups"},
      {WGPUNativeFeature_SubgroupBarrier, ""},
      {WGPUFeatureName_TimestampQuery, "timestamps"},
  }};
  const auto take = [&](u32 number) {
    const auto feature = static_cast<WGPUFeatureName>(number);
    const WGPUBool is_there = device != nullptr ? api.DeviceHasFeature(device, feature)
                                                : api.AdapterHasFeature(raw, feature);
    if (is_there != 0) found.features.push_back(feature);
    return is_there != 0;
  };
  for (const auto& [number, name] : wanted) {
    if (take(number) && !name.empty()) adapter.features.emplace_back(name);
  }

  device != nullptr ? api.DeviceGetLimits(device, &found.limits)
                    : api.AdapterGetLimits(raw, &found.limits);
  found.description.capabilities =
      capabilities_of(found.limits, adapter.kind == Adapter::Kind::cpu);
  found.description.capabilities.textures.uses = format_uses(take, is_vulkan);
  if (is_metal) divide_metal_slots(found.description.capabilities);
  note_driver_faults(adapter.name, found.description.capabilities);
  return found;
}

}  // namespace

std::vector<FoundAdapter> enumerate_adapters(const Functions& api) {
  const native::CpuDriverInEnvironment cpu_driver;
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  const std::shared_ptr<WGPUInstanceImpl> instance(api.CreateInstance(&descriptor),
                                                   api.InstanceRelease);

  std::vector<WGPUAdapter> raw(api.InstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
  api.InstanceEnumerateAdapters(instance.get(), nullptr, raw.data());
  std::vector<FoundAdapter> all;
  all.reserve(raw.size());
  for (WGPUAdapter adapter : raw) all.push_back(inspect(api, instance, adapter, nullptr));
  return all;
}

FoundAdapter adapter_of(const Functions& api, const webgpu::Handles& handles) {
  api.InstanceAddRef(handles.instance);
  api.AdapterAddRef(handles.adapter);
  return inspect(api, api.own(handles.instance), handles.adapter, handles.device);
}

// Neither kind of adapter can be left to report a full memory. lavapipe crashes, and on a GPU wgpu
// goes on into the machine's memory until the system ends the process.
u64 usable_memory_bytes(const FoundAdapter& found) {
  if (found.description.adapter.kind != Adapter::Kind::discrete)
    return native::machine_memory_bytes() / 2;
  const u64 bytes = video_memory_bytes(found.pci_ids.first, found.pci_ids.second);
  // The driver needs some for itself.
  return bytes - bytes / 32;
}

}  // namespace quire::backend::wgpu
