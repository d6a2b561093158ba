#include "backend/vulkan/device.hpp"

#include <algorithm>

namespace quire::backend::vulkan {

namespace {

/// What is pooled is small, and a larger block is slow to come by.
constexpr u64 pool_block_bytes = 32 * mebibyte;

/// One for compute, and then those of the engines that only copy, if there are any.
std::vector<vk::DeviceQueueCreateInfo> queues_of(const Physical& physical) {
  static constexpr std::array priorities{1.0F, 1.0F};
  std::vector<vk::DeviceQueueCreateInfo> queues{{.queueFamilyIndex = physical.compute_family,
                                                 .queueCount = 1,
                                                 .pQueuePriorities = priorities.data()}};
  const std::vector families = physical.handle.getQueueFamilyProperties();
  const auto copies = std::ranges::find_if(families, [](const vk::QueueFamilyProperties& family) {
    using enum vk::QueueFlagBits;
    return (family.queueFlags & ~eSparseBinding & ~eProtected) == eTransfer;
  });
  if (copies != families.end()) {
    queues.push_back({.queueFamilyIndex = static_cast<u32>(copies - families.begin()),
                      .queueCount = std::min(copies->queueCount, 2U),
                      .pQueuePriorities = priorities.data()});
  }
  return queues;
}

VmaAllocator make_allocator(const Physical& physical, const vk::raii::Device& device) {
  const auto& functions = *physical.instance->handle.getDispatcher();
  const VmaVulkanFunctions loading{.vkGetInstanceProcAddr = functions.vkGetInstanceProcAddr,
                                   .vkGetDeviceProcAddr = functions.vkGetDeviceProcAddr};
  VmaAllocatorCreateInfo options{.flags = VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT |
                                          VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT,
                                 .physicalDevice = *physical.handle,
                                 .device = *device,
                                 .preferredLargeHeapBlockSize = pool_block_bytes,
                                 .pVulkanFunctions = &loading,
                                 .instance = *physical.instance->handle,
                                 .vulkanApiVersion = api_version};
  if (physical.has_budget) options.flags |= VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT;
  VmaAllocator allocator = nullptr;
  if (const VkResult result = vmaCreateAllocator(&options, &allocator); result != VK_SUCCESS)
    throw vk::SystemError(static_cast<vk::Result>(result), "vmaCreateAllocator");
  return allocator;
}

}  // namespace

Device::Device(const Physical& physical) : physical_(physical) {
  const std::vector queues = queues_of(physical);
  handle_ = {physical.handle,
             {.pNext = &physical.features.get(),
              .queueCreateInfoCount = static_cast<u32>(queues.size()),
              .pQueueCreateInfos = queues.data(),
              .enabledExtensionCount = static_cast<u32>(physical.extensions.size()),
              .ppEnabledExtensionNames = physical.extensions.data()}};
  allocator_.reset(make_allocator(physical, handle_));

  const vk::SemaphoreTypeCreateInfo timeline{.semaphoreType = vk::SemaphoreType::eTimeline};
  const auto add_lane = [&](u32 family, u32 index) {
    lanes_.push_back({family, {handle_, family, index}, {handle_, {.pNext = &timeline}}});
  };
  add_lane(physical.compute_family, 0);
  add_lane(queues.back().queueFamilyIndex, 0);
  add_lane(queues.back().queueFamilyIndex, queues.back().queueCount - 1);
}

void Device::wait_until_idle() {
  std::ignore = handle_.getDispatcher()->vkDeviceWaitIdle(*handle_);
  finished_ = submitted_;
}

void Device::submit(Lane lane, vk::CommandBuffer commands, const Tickets& waits) {
  std::array<vk::Semaphore, lane_count> semaphores;
  std::array<vk::PipelineStageFlags, lane_count> stages;
  Tickets values{};
  u32 count = 0;
  for (std::size_t other = 0; other < lane_count; ++other) {
    if (waits[other] == 0) continue;
    semaphores[count] = lanes_[other].timeline;
    stages[count] = vk::PipelineStageFlagBits::eAllCommands;
    values[count++] = waits[other];
  }
  const Queue& queue = lanes_[index_of(lane)];
  const u64 ticket = next_ticket(lane);
  const vk::TimelineSemaphoreSubmitInfo timeline{.waitSemaphoreValueCount = count,
                                                 .pWaitSemaphoreValues = values.data(),
                                                 .signalSemaphoreValueCount = 1,
                                                 .pSignalSemaphoreValues = &ticket};
  queue.handle.submit(vk::SubmitInfo{.pNext = &timeline,
                                     .waitSemaphoreCount = count,
                                     .pWaitSemaphores = semaphores.data(),
                                     .pWaitDstStageMask = stages.data(),
                                     .commandBufferCount = 1,
                                     .pCommandBuffers = &commands,
                                     .signalSemaphoreCount = 1,
                                     .pSignalSemaphores = &*queue.timeline});
  submitted_[index_of(lane)] = ticket;
}

void Device::look() {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (finished_[lane] == submitted_[lane]) continue;
    finished_[lane] = lanes_[lane].timeline.getCounterValue();
    // Some drivers release all who wait for a lost device in this way.
    if (finished_[lane] > submitted_[lane]) throw vk::DeviceLostError("a timeline ran ahead");
  }
  while (!retired_.empty() && has_finished(retired_.front().first)) retired_.pop_front();
}

bool Device::has_finished(const Tickets& tickets) const {
  return std::ranges::equal(tickets, finished_, std::less_equal());
}

void Device::retire(std::shared_ptr<void> object) {
  ++retirements_;
  if (!has_finished(submitted_)) retired_.emplace_back(submitted_, std::move(object));
}

}  // namespace quire::backend::vulkan
