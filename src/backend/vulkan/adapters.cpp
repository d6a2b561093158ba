#include "backend/vulkan/adapters.hpp"

#include <algorithm>

#include "backend/vulkan/formats.hpp"

namespace quire::backend::vulkan {

namespace {

using Properties =
    vk::StructureChain<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceVulkan11Properties,
                       vk::PhysicalDeviceVulkan12Properties>;

/// Past this a kernel spends longer on the link than the copies would take.
constexpr u64 most_shared_bytes = 512 * kibibyte;
/// More are no faster than a uniform buffer.
constexpr u32 most_push_bytes = 256;

/// One that computes, and that draws too or not as asked, if there is a choice.
std::optional<u32> family_of(const vk::raii::PhysicalDevice& device, bool draws) {
  const std::vector families = device.getQueueFamilyProperties();
  std::optional<u32> found;
  for (u32 i = 0; i < families.size(); ++i) {
    if (!(families[i].queueFlags & vk::QueueFlagBits::eCompute)) continue;
    if (static_cast<bool>(families[i].queueFlags & vk::QueueFlagBits::eGraphics) == draws) return i;
    found = found.value_or(i);
  }
  return found;
}

/// Asks for the extensions that the device has, and gives what it offers with them.
Features offered_features(Physical& device) {
  Extensions extensions{device.handle.enumerateDeviceExtensionProperties()};
  // A driver that has it, as MoltenVK does, must be asked for it.
  extensions.take("VK_KHR_portability_subset");
  Features features;
  if (!extensions.take(vk::EXTShaderAtomicFloatExtensionName))
    features.unlink<vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT>();
  if (!extensions.take(vk::EXTShaderAtomicFloat2ExtensionName))
    features.unlink<vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT>();
  if (!extensions.take(vk::KHRShaderFloatControls2ExtensionName))
    features.unlink<vk::PhysicalDeviceShaderFloatControls2FeaturesKHR>();
  if (!extensions.take(vk::EXTSubgroupSizeControlExtensionName))
    features.unlink<vk::PhysicalDeviceSubgroupSizeControlFeaturesEXT>();
  device.has_budget = extensions.take(vk::EXTMemoryBudgetExtensionName);
  constexpr u32 nvidia = 0x10de;
  device.has_exports = !device.is_shared && device.handle.getProperties().vendorID == nvidia &&
                       extensions.take(vk::KHRExternalMemoryFdExtensionName) &&
                       extensions.take(vk::KHRExternalSemaphoreFdExtensionName);
  device.extensions = extensions.taken;
  // With the same links, and as yet no feature.
  device.features = features;
  device.handle.getDispatcher()->vkGetPhysicalDeviceFeatures2(
      *device.handle, features.get<vk::PhysicalDeviceFeatures2>());
  return features;
}

bool has_subgroups(const vk::PhysicalDeviceVulkan11Properties& device) {
  using enum vk::SubgroupFeatureFlagBits;
  const auto all = eBasic | eVote | eBallot | eArithmetic | eShuffle | eShuffleRelative | eQuad;
  return (device.subgroupSupportedOperations & all) == all &&
         (device.subgroupSupportedStages & vk::ShaderStageFlagBits::eCompute);
}

/// `take` asks for a feature, and gives whether it is there.
void describe_formats(Physical& device, const auto& take) {
  using V10 = vk::PhysicalDeviceFeatures;
  Capabilities::Textures& textures = device.description.capabilities.textures;
  textures.cube_arrays = take(&V10::imageCubeArray);
  take(&V10::shaderStorageImageExtendedFormats);
  const auto flags = device.handle.getQueueFamilyProperties()[device.graphics_family].queueFlags;
  for (const Format& format : formats()) {
    Uses uses = uses_of(
        format, device.handle.getFormatProperties(vulkan_format(format)).optimalTilingFeatures);
    if (format.is_compressed() && !take(format.has("bc")     ? &V10::textureCompressionBC
                                        : format.has("astc") ? &V10::textureCompressionASTC_LDR
                                                             : &V10::textureCompressionETC2)) {
      uses = 0;
    }
    // SPIR-V has no name for its order of channels.
    if (format.name == "bgra8unorm") {
      if (!take(&V10::shaderStorageImageWriteWithoutFormat)) uses &= ~use::any_storage;
      if (!take(&V10::shaderStorageImageReadWithoutFormat))
        uses &= ~(use::storage_read | use::storage_read_write);
    }
    if (!format.is_colour() && !(flags & vk::QueueFlagBits::eGraphics)) uses &= ~use::copies;
    textures.uses.at(index_of(format)) = uses;
  }
}

/// Asks for the features that quire uses, and names those that it needs and that are not there.
std::vector<std::string> choose_features(Physical& device, const Properties& properties,
                                         const Features& offered) {
  const auto take = [&]<class Set>(vk::Bool32 Set::* feature) {
    if constexpr (std::is_same_v<Set, vk::PhysicalDeviceFeatures>) {
      return (device.features.get().features.*feature = offered.get().features.*feature) != 0;
    } else {
      return (device.features.get<Set>().*feature = offered.get<Set>().*feature) != 0;
    }
  };
  using V10 = vk::PhysicalDeviceFeatures;
  using V11 = vk::PhysicalDeviceVulkan11Features;
  using V12 = vk::PhysicalDeviceVulkan12Features;
  using Add = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT;
  using MinMax = vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT;

  const auto offer = [&](const char* name, bool is_there) {
    if (is_there) device.description.adapter.features.emplace_back(name);
  };
  offer("f16", take(&V12::shaderFloat16) && take(&V11::storageBuffer16BitAccess));
  offer("f64", take(&V10::shaderFloat64));
  offer("i64", true);
  offer("atomic64", take(&V12::shaderBufferInt64Atomics) && take(&V12::shaderSharedInt64Atomics));
  offer("subgroups", has_subgroups(properties.get<vk::PhysicalDeviceVulkan11Properties>()) &&
                         take(&V12::shaderSubgroupExtendedTypes));
  offer("timestamps",
        device.handle.getQueueFamilyProperties()[device.compute_family].timestampValidBits > 0);
  if (take(&vk::PhysicalDeviceSubgroupSizeControlFeaturesEXT::computeFullSubgroups))
    device.full_subgroup = properties.get<vk::PhysicalDeviceVulkan11Properties>().subgroupSize;

  const auto& controls = properties.get<vk::PhysicalDeviceVulkan12Properties>();
  device.description.capabilities.floats = {
      .atomic_add =
          take(&Add::shaderBufferFloat32Atomics) && take(&Add::shaderSharedFloat32Atomics) &&
          take(&Add::shaderBufferFloat32AtomicAdd) && take(&Add::shaderSharedFloat32AtomicAdd),
      .atomic_min_max = take(&MinMax::shaderBufferFloat32AtomicMinMax) &&
                        take(&MinMax::shaderSharedFloat32AtomicMinMax),
      .keep_special = {controls.shaderSignedZeroInfNanPreserveFloat16 != 0,
                       controls.shaderSignedZeroInfNanPreserveFloat32 != 0,
                       controls.shaderSignedZeroInfNanPreserveFloat64 != 0},
      .fast_math_modes =
          take(&vk::PhysicalDeviceShaderFloatControls2FeaturesKHR::shaderFloatControls2)};

  describe_formats(device, take);

  std::vector<std::string> missing;
  if (!take(&V12::bufferDeviceAddress)) missing.emplace_back("bufferDeviceAddress");
  if (!take(&V12::timelineSemaphore)) missing.emplace_back("timelineSemaphore");
  if (!take(&V12::uniformBufferStandardLayout)) missing.emplace_back("uniformBufferStandardLayout");
  if (!take(&V10::shaderInt64)) missing.emplace_back("shaderInt64");
  return missing;
}

u64 largest_buffer_bytes(const vk::raii::PhysicalDevice& device) {
  using Largest = vk::PhysicalDeviceMaintenance4Properties;
  return device.getProperties2<vk::PhysicalDeviceProperties2, Largest>()
      .get<Largest>()
      .maxBufferSize;
}

Capabilities capabilities_of(const Properties& properties) {
  const vk::PhysicalDeviceProperties& device = properties.get().properties;
  const vk::PhysicalDeviceLimits& limits = device.limits;
  const u64 allocation_bytes =
      properties.get<vk::PhysicalDeviceVulkan11Properties>().maxMemoryAllocationSize;
  Capabilities capabilities{
      .dialect = Dialect::spirv,
      .textures = {.size = {limits.maxImageDimension1D, limits.maxImageDimension2D,
                            limits.maxImageDimension3D},
                   .layers = limits.maxImageArrayLayers,
                   .sampled = limits.maxPerStageDescriptorSampledImages,
                   .storage = limits.maxPerStageDescriptorStorageImages,
                   .samplers = limits.maxPerStageDescriptorSamplers,
                   .row_alignment = 1,
                   .start_as_zeros = false},
      .workgroup_size = limits.maxComputeWorkGroupSize,
      .workgroup_invocations = limits.maxComputeWorkGroupInvocations,
      .workgroup_bytes = limits.maxComputeSharedMemorySize,
      .workgroups = std::ranges::min(limits.maxComputeWorkGroupCount),
      .bindings = u32_max,
      .storage_buffers = u32_max,
      .uniform_buffers = u32_max,
      .immediates = Dispatch::max_immediates,
      .storage_bytes = std::min<u64>(limits.maxStorageBufferRange, allocation_bytes),
      .uniform_bytes = std::min<u64>(limits.maxUniformBufferRange, 64 * kibibyte),
      .page_tables = true,
      .allocation_bytes = allocation_bytes,
      .push_bytes = std::min(limits.maxPushConstantsSize, most_push_bytes),
      .shared_bytes = most_shared_bytes};
  if (device.deviceType == vk::PhysicalDeviceType::eCpu)
    capabilities.resident_threads = cpu_resident_threads;
  note_driver_faults(device.deviceName, capabilities);
  capabilities.loads_after_break =
      properties.get<vk::PhysicalDeviceVulkan12Properties>().driverID ==
      vk::DriverId::eMesaLlvmpipe;
  return capabilities;
}

Description description_of(const Properties& properties) {
  using enum vk::PhysicalDeviceType;
  const vk::PhysicalDeviceProperties& device = properties.get().properties;
  const auto& driver = properties.get<vk::PhysicalDeviceVulkan12Properties>();
  return {.adapter = {.name = device.deviceName,
                      .driver =
                          fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data()),
                      .kind = device.deviceType == eDiscreteGpu     ? Adapter::Kind::discrete
                              : device.deviceType == eIntegratedGpu ? Adapter::Kind::integrated
                              : device.deviceType == eCpu           ? Adapter::Kind::cpu
                                                                    : Adapter::Kind::other,
                      .backend = "vulkan"},
          .capabilities = capabilities_of(properties),
          .seconds_per_tick = 1e-9 * device.limits.timestampPeriod};
}

}  // namespace

std::variant<Physical, std::string> inspect(const std::shared_ptr<Instance>& instance,
                                            const vk::raii::PhysicalDevice& handle,
                                            const Terms& terms) {
  if (handle.getProperties().apiVersion < api_version) return "Vulkan 1.2";
  const bool is_borrowed = terms.made_with != nullptr;
  // A queue that does not draw as well answers sooner.
  const std::optional family = is_borrowed ? terms.family : family_of(handle, terms.is_shared);
  const std::vector families = handle.getQueueFamilyProperties();
  if (!family || *family >= families.size() ||
      !(families[*family].queueFlags & vk::QueueFlagBits::eCompute)) {
    return "a queue that computes";
  }

  const Properties properties =
      handle.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceVulkan11Properties,
                            vk::PhysicalDeviceVulkan12Properties>();
  Physical device{.instance = instance,
                  .handle = handle,
                  .description = description_of(properties),
                  .is_shared = terms.is_shared,
                  .compute_family = *family,
                  .graphics_family = terms.is_shared ? *family : family_of(handle, true).value(),
                  .most_allocations = properties.get().properties.limits.maxMemoryAllocationCount};
  // The application's instance may be older than the device.
  if (properties.get().properties.apiVersion >= vk::ApiVersion13 && !is_borrowed) {
    // Vulkan lets a driver give more than the largest allocation that it promises, as NVIDIA's
    // does.
    u64& most = device.description.capabilities.allocation_bytes;
    const bool is_discrete = device.description.adapter.kind == Adapter::Kind::discrete;
    most = std::min(largest_buffer_bytes(handle), is_discrete ? ~u64{0} : most);
  }
  if (is_borrowed) {
    device.has_budget = std::ranges::count(std::span(terms.made_with->ppEnabledExtensionNames,
                                                     terms.made_with->enabledExtensionCount),
                                           std::string_view(vk::EXTMemoryBudgetExtensionName)) > 0;
  }
  const std::vector missing =
      choose_features(device, properties,
                      is_borrowed ? enabled_features(*terms.made_with) : offered_features(device));
  if (!missing.empty()) return quoted_list(missing);
  return device;
}

}  // namespace quire::backend::vulkan
