#include "backend/wgpu/adapters.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <mutex>

#include <dlfcn.h>

#include "backend/native/memory.hpp"

namespace quire::backend::wgpu {

namespace {

/// Lets the Vulkan loader find the lavapipe that was installed with quire, beside the system's
/// drivers. Only the environment can tell it, so this is done no earlier than it must be.
void add_own_cpu_driver() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&add_own_cpu_driver), &library);
  std::error_code missing;
  const std::filesystem::path folder =
      std::filesystem::canonical(library.dli_fname, missing).parent_path();
  const std::string manifest = folder / QUIRE_CPU_DRIVER_MANIFEST;
  const char* const added = std::getenv("VK_ADD_DRIVER_FILES");
  const std::string others = added != nullptr ? added : "";
  if (!std::filesystem::exists(manifest, missing) || others.find(manifest) != std::string::npos)
    return;
  setenv("VK_ADD_DRIVER_FILES", (others.empty() ? manifest : others + ":" + manifest).c_str(), 1);
}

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

Candidate inspect(std::shared_ptr<WGPUInstanceImpl> instance, WGPUAdapter raw) {
  Candidate found{std::move(instance), AdapterHandle(raw), {}, {}, {}};
  Adapter& adapter = found.description.adapter;
  WGPUAdapterInfo info{};
  wgpuAdapterGetInfo(raw, &info);
  adapter.backend = "webgpu";
  adapter.name = string_of(info.device);
  adapter.driver = string_of(info.vendor) + " " + string_of(info.description);
  adapter.kind = info.adapterType == WGPUAdapterType_DiscreteGPU     ? Adapter::Kind::discrete
                 : info.adapterType == WGPUAdapterType_IntegratedGPU ? Adapter::Kind::integrated
                 : info.adapterType == WGPUAdapterType_CPU           ? Adapter::Kind::cpu
                                                                     : Adapter::Kind::other;
  found.pci_ids = {info.vendorID, info.deviceID};
  wgpuAdapterInfoFreeMembers(info);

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
    if (wgpuAdapterHasFeature(raw, feature) == 0) continue;
    found.features.push_back(feature);
    if (!name.empty()) adapter.features.emplace_back(name);
  }

  wgpuAdapterGetLimits(raw, &found.limits);
  found.description.capabilities =
      capabilities_of(found.limits, adapter.kind == Adapter::Kind::cpu);
  // Its stack of conditions has 80 places, and the shader around a kernel takes a few.
  if (adapter.name.starts_with("llvmpipe")) found.description.capabilities.branch_depth = 70;
  return found;
}

/// The best first.
std::vector<Candidate> enumerate(bool with_own_cpu_driver) {
  // The loader reads the environment that add_own_cpu_driver changes.
  static std::mutex environment;
  const std::scoped_lock lock(environment);
  if (with_own_cpu_driver) add_own_cpu_driver();

  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  WGPUInstanceDescriptor descriptor{};
  descriptor.nextInChain = &extras.chain;
  const std::shared_ptr<WGPUInstanceImpl> instance(wgpuCreateInstance(&descriptor),
                                                   wgpuInstanceRelease);

  std::vector<WGPUAdapter> raw(wgpuInstanceEnumerateAdapters(instance.get(), nullptr, nullptr));
  wgpuInstanceEnumerateAdapters(instance.get(), nullptr, raw.data());
  std::vector<Candidate> all;
  all.reserve(raw.size());
  for (WGPUAdapter adapter : raw) all.push_back(inspect(instance, adapter));
  std::ranges::stable_sort(all, {}, [](const Candidate& c) { return c.description.adapter.kind; });
  // The loader may have found the same CPU driver by itself.
  const auto repeats = std::ranges::unique(all, [](const Candidate& a, const Candidate& b) {
    return a.description.adapter.kind == Adapter::Kind::cpu &&
           a.description.adapter.driver == b.description.adapter.driver;
  });
  all.erase(repeats.begin(), repeats.end());
  return all;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return !std::ranges::search(text, part, {}, lower, lower).empty();
}

}  // namespace

// Neither kind of adapter can be left to report a full memory. lavapipe crashes, and on a GPU wgpu
// goes on into the machine's memory until the system ends the process.
u64 usable_memory_bytes(const Candidate& candidate) {
  if (candidate.description.adapter.kind != Adapter::Kind::discrete)
    return native::machine_memory_bytes() / 2;
  const u64 bytes = native::video_memory_bytes(candidate.pci_ids.first, candidate.pci_ids.second);
  // The driver needs some for itself.
  return bytes - bytes / 32;
}

Candidate choose_adapter(std::string wanted) {
  const char* const from_environment = std::getenv("QUIRE_DEVICE");
  if (wanted.empty() && from_environment != nullptr) wanted = from_environment;
  if (wanted.empty()) {
    std::vector<Candidate> all = enumerate(false);
    if (!all.empty() && all[0].description.adapter.kind != Adapter::Kind::cpu)
      return std::move(all[0]);
  }
  std::vector<Candidate> all = enumerate(true);
  if (all.empty()) {
    fail("no Vulkan driver was found; install your GPU's, or Mesa's lavapipe to run on the CPU");
  }
  const bool by_index =
      wanted.find_first_not_of("0123456789") == std::string::npos && wanted.size() <= 2;
  std::vector<std::string> names;
  for (Candidate& candidate : all) {
    const std::string index = std::to_string(names.size());
    const Adapter& adapter = candidate.description.adapter;
    if (wanted.empty() ||
        (by_index ? wanted == index : contains_ignoring_case(adapter.name, wanted))) {
      return std::move(candidate);
    }
    names.push_back(index + ": " + adapter.name);
  }
  fail("no adapter matches '{}'; there is {}", wanted, quoted_list(names));
}

}  // namespace quire::backend::wgpu

namespace quire::backend {

std::vector<Adapter> list_adapters() {
  std::vector<Adapter> adapters;
  for (const wgpu::Candidate& found : wgpu::enumerate(true)) {
    adapters.push_back(found.description.adapter);
  }
  return adapters;
}

}  // namespace quire::backend
