#include "backend/wgpu/adapters.hpp"

#include <algorithm>

#include "backend/native/memory.hpp"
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
  if (is_cpu) device.resident_threads = cpu_resident_threads;
  return device;
}

FoundAdapter inspect(std::shared_ptr<WGPUInstanceImpl> instance, WGPUAdapter raw) {
  FoundAdapter found{std::move(instance), AdapterHandle(raw), {}, {}, {}};
  Adapter& adapter = found.description.adapter;
  WGPUAdapterInfo info{};
  api().AdapterGetInfo(raw, &info);
  adapter.backend = "webgpu";
  adapter.name = string_of(info.device);
  adapter.driver = string_of(info.vendor) + " " + string_of(info.description);
  adapter.kind = info.adapterType == WGPUAdapterType_DiscreteGPU     ? Adapter::Kind::discrete
                 : info.adapterType == WGPUAdapterType_IntegratedGPU ? Adapter::Kind::integrated
                 : info.adapterType == WGPUAdapterType_CPU           ? Adapter::Kind::cpu
                                                                     : Adapter::Kind::other;
  found.pci_ids = {info.vendorID, info.deviceID};
  api().AdapterInfoFreeMembers(info);

  constexpr std::array<std::pair<u32, std::string_view>, 6> wanted{{
      {WGPUFeatureName_ShaderF16, "f16"},
      {WGPUNativeFeature_ShaderF64, "f64"},
      {WGPUNativeFeature_ShaderInt64, "i64"},
      {WGPUNativeFeature_Subgroup, "subgroups"},
      {WGPUNativeFeature_SubgroupBarrier, ""},
      {WGPUFeatureName_TimestampQuery, "timestamps"},
  }};
  for (const auto& [number, name] : wanted) {
    const auto feature = static_cast<WGPUFeatureName>(number);
    if (api().AdapterHasFeature(raw, feature) == 0) continue;
    found.features.push_back(feature);
    if (!name.empty()) adapter.features.emplace_back(name);
  }

  api().AdapterGetLimits(raw, &found.limits);
  found.description.capabilities =
      capabilities_of(found.limits, adapter.kind == Adapter::Kind::cpu);
  note_driver_faults(adapter.name, found.description.capabilities);
  return found;
}

}  // namespace

std::vector<FoundAdapter> enumerate_adapters() {
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  const std::shared_ptr<WGPUInstanceImpl> instance(api().CreateInstance(&descriptor),
                                                   api().InstanceRelease);

  std::vector<WGPUAdapter> raw(api().InstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
  api().InstanceEnumerateAdapters(instance.get(), nullptr, raw.data());
  std::vector<FoundAdapter> all;
  all.reserve(raw.size());
  for (WGPUAdapter adapter : raw) all.push_back(inspect(instance, adapter));
  return all;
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
