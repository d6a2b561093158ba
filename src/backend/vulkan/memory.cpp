#include "backend/vulkan/memory.hpp"

#include <algorithm>

namespace quire::backend::vulkan {

namespace {

/// NVIDIA's driver maps only dedicated memory with its largest pages. Random reads over many
/// gigabytes of any other kind are hundreds of times slower.
constexpr u64 least_dedicated_bytes = 4 * mebibyte;

u32 main_heap(const Device& device) {
  const VkPhysicalDeviceMemoryProperties* memory = nullptr;
  vmaGetMemoryProperties(device.allocator(), &memory);
  const std::span heaps(memory->memoryHeaps, memory->memoryHeapCount);
  const auto rank = [](const VkMemoryHeap& heap) {
    return std::pair(heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT, heap.size);
  };
  return static_cast<u32>(std::ranges::max_element(heaps, {}, rank) - heaps.begin());
}

/// Fresh from the driver, since other programs change it.
VmaBudget budget_of(const Device& device) {
  std::array<VmaBudget, VK_MAX_MEMORY_HEAPS> budgets{};
  vmaSetCurrentFrameIndex(device.allocator(), 0);
  vmaGetHeapBudgets(device.allocator(), budgets.data());
  return budgets[main_heap(device)];
}

vk::BufferCreateInfo buffer_of(const Device& device, u64 bytes, bool is_exportable) {
  using enum vk::BufferUsageFlagBits;
  static constexpr vk::ExternalMemoryBufferCreateInfo external{.handleTypes = exported_memory};
  const std::vector<u32>& families = device.families();
  vk::BufferCreateInfo buffer{.pNext = is_exportable ? &external : nullptr,
                              .size = bytes,
                              .usage = eShaderDeviceAddress | eStorageBuffer | eUniformBuffer |
                                       eIndirectBuffer | eTransferSrc | eTransferDst,
                              .sharingMode = families.size() == 1 ? vk::SharingMode::eExclusive
                                                                  : vk::SharingMode::eConcurrent,
                              .queueFamilyIndexCount = static_cast<u32>(families.size()),
                              .pQueueFamilyIndices = families.data()};
  if (device.physical().is_shared) buffer.usage |= eVertexBuffer | eIndexBuffer;
  return buffer;
}

}  // namespace

VmaAllocationCreateInfo wishes_for(const Device& device, u64 bytes, Heap heap) {
  const Physical& physical = device.physical();
  VmaAllocationCreateInfo wishes{.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
  if (heap == Heap::device) {
    // Elsewhere every heap is the machine's memory, which the memory limit sees to.
    if (physical.description.adapter.kind == Adapter::Kind::discrete) {
      wishes.requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
      wishes.flags = VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT;
    }
  } else {
    wishes.requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    wishes.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    wishes.flags |= heap == Heap::host ? VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT
                                       : VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT;
    if (heap == Heap::host) wishes.usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST;
  }
  // Some drivers allow only 4,096 allocations, and half of those must be able to fill the heap.
  if (bytes >= least_dedicated_bytes &&
      bytes >= budget_of(device).budget / (physical.most_allocations / 2)) {
    wishes.flags |= VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT;
  }
  return wishes;
}

std::shared_ptr<VmaPool_T> make_exportable_pool(const Device& device) {
  using enum vk::ExternalMemoryFeatureFlagBits;
  static constexpr vk::ExportMemoryAllocateInfo exported{.handleTypes = exported_memory};
  const vk::BufferCreateInfo buffer = buffer_of(device, binding_alignment, true);
  const vk::ExternalMemoryFeatureFlags features =
      device.physical()
          .handle
          .getExternalBufferProperties({.usage = buffer.usage, .handleType = exported_memory})
          .externalMemoryProperties.externalMemoryFeatures;
  if ((features & (eExportable | eDedicatedOnly)) != eExportable) return nullptr;

  VmaAllocator allocator = device.allocator();
  const VmaAllocationCreateInfo wishes = wishes_for(device, buffer.size, Heap::device);
  VmaPoolCreateInfo options{.pMemoryAllocateNext =
                                const_cast<vk::ExportMemoryAllocateInfo*>(&exported)};
  VmaPool pool = nullptr;
  if (vmaFindMemoryTypeIndexForBufferInfo(allocator, buffer, &wishes, &options.memoryTypeIndex) !=
          VK_SUCCESS ||
      vmaCreatePool(allocator, &options, &pool) != VK_SUCCESS) {
    return nullptr;
  }
  return {pool, [allocator](VmaPool last) { vmaDestroyPool(allocator, last); }};
}

Memory::Memory(const Device& device, u64 bytes, Heap heap, bool may_export) : device_(device) {
  VmaAllocationCreateInfo wishes = wishes_for(device, bytes, heap);
  if (may_export) wishes.pool = device.exportable_pool();
  const vk::BufferCreateInfo buffer = buffer_of(device, bytes, wishes.pool != nullptr);
  VmaAllocationInfo given{};
  const VkResult result = vmaCreateBufferWithAlignment(
      device.allocator(), buffer, &wishes, binding_alignment, &buffer_, &allocation_, &given);
  if (result != VK_SUCCESS)
    throw vk::SystemError(static_cast<vk::Result>(result), "vmaCreateBuffer");
  address_ = device.handle().getBufferAddress({.buffer = buffer_});
  mapped_ = static_cast<std::byte*>(given.pMappedData);
}

Memory::Memory(const Device& device, VkBuffer buffer)
    : device_(device),
      buffer_(buffer),
      address_(device.handle().getBufferAddress({.buffer = buffer})) {}

Memory::~Memory() {
  import.reset();
  if (allocation_ != nullptr) vmaDestroyBuffer(device_.allocator(), buffer_, allocation_);
}

void Memory::set_label(const std::string& label) const {
  const auto set = device_.handle().getDispatcher()->vkSetDebugUtilsObjectNameEXT;
  const vk::DebugUtilsObjectNameInfoEXT name{.objectType = vk::ObjectType::eBuffer,
                                             .objectHandle = to_handle(buffer_),
                                             .pObjectName = label.c_str()};
  // The instance may lack the extension.
  if (set != nullptr) std::ignore = set(*device_.handle(), name);
}

VmaAllocationInfo2 Memory::place() const {
  VmaAllocationInfo2 place{};
  vmaGetAllocationInfo2(device_.allocator(), allocation_, &place);
  return place;
}

u64 spare_device_bytes(const Device& device) {
  const VmaBudget heap = budget_of(device);
  return heap.budget - std::min(heap.usage, heap.budget);
}

}  // namespace quire::backend::vulkan
