#include "backend/vulkan/features.hpp"

namespace quire::backend::vulkan {

namespace {

/// One with no feature if the chain lacks it.
template <class Set>
Set in_chain(const vk::DeviceCreateInfo& made_with) {
  for (const auto* link = static_cast<const vk::BaseInStructure*>(made_with.pNext); link != nullptr;
       link = link->pNext) {
    if (link->sType == Set::structureType) return *reinterpret_cast<const Set*>(link);
  }
  return {};
}

template <class... Sets>
vk::StructureChain<Sets...> all_in_chain(const vk::DeviceCreateInfo& made_with,
                                         const vk::StructureChain<Sets...>* /*type*/) {
  return {in_chain<Sets>(made_with)...};
}

}  // namespace

Features enabled_features(const vk::DeviceCreateInfo& made_with) {
  Features features = all_in_chain(made_with, static_cast<const Features*>(nullptr));
  if (made_with.pEnabledFeatures != nullptr) features.get().features = *made_with.pEnabledFeatures;

  // Each of these was an extension with a struct of its own, which still serves.
  const auto has = [&]<class Set>(vk::Bool32 Set::* feature) {
    return in_chain<Set>(made_with).*feature;
  };
  features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess |=
      has(&vk::PhysicalDevice16BitStorageFeatures::storageBuffer16BitAccess);
  auto& core = features.get<vk::PhysicalDeviceVulkan12Features>();
  core.bufferDeviceAddress |=
      has(&vk::PhysicalDeviceBufferDeviceAddressFeatures::bufferDeviceAddress);
  core.timelineSemaphore |= has(&vk::PhysicalDeviceTimelineSemaphoreFeatures::timelineSemaphore);
  core.uniformBufferStandardLayout |=
      has(&vk::PhysicalDeviceUniformBufferStandardLayoutFeatures::uniformBufferStandardLayout);
  core.shaderFloat16 |= has(&vk::PhysicalDeviceShaderFloat16Int8Features::shaderFloat16);
  core.shaderSubgroupExtendedTypes |=
      has(&vk::PhysicalDeviceShaderSubgroupExtendedTypesFeatures::shaderSubgroupExtendedTypes);
  core.shaderBufferInt64Atomics |=
      has(&vk::PhysicalDeviceShaderAtomicInt64Features::shaderBufferInt64Atomics);
  core.shaderSharedInt64Atomics |=
      has(&vk::PhysicalDeviceShaderAtomicInt64Features::shaderSharedInt64Atomics);
  // And this one is now in Vulkan 1.3's.
  features.get<vk::PhysicalDeviceSubgroupSizeControlFeaturesEXT>().computeFullSubgroups |=
      has(&vk::PhysicalDeviceVulkan13Features::computeFullSubgroups);
  return features;
}

}  // namespace quire::backend::vulkan
