#include "backend/vulkan/device.hpp"

#include <algorithm>

#include "backend/vulkan/memory.hpp"

namespace quire::backend::vulkan {

namespace {

/// What is pooled is small, and a larger block is slow to come by.
constexpr u64 pool_block_bytes = 32 * mebibyte;

/// A family and an index in it, for each lane.
using Places = std::array<std::pair<u32, u32>, lane_count>;

/// Transfers go to the engines that only copy, if there are any.
Places places_of(const Physical& physical) {
  Places places;
  places.fill({physical.compute_family, 0});
  places[index_of(Lane::graphics)].first = physical.graphics_family;
  const std::vector families = physical.handle.getQueueFamilyProperties();
  const auto copies = std::ranges::find_if(families, [](const vk::QueueFamilyProperties& family) {
    using enum vk::QueueFlagBits;
    return (family.queueFlags & ~eSparseBinding & ~eProtected) == eTransfer;
  });
  if (copies == families.end() || physical.is_shared) return places;
  const auto family = static_cast<u32>(copies - families.begin());
  places[index_of(Lane::upload)] = {family, 0};
  places[index_of(Lane::download)] = {family, copies->queueCount > 1 ? 1 : 0};
  return places;
}

vk::raii::Device make_device(const Physical& physical) {
  static constexpr std::array priorities{1.0F, 1.0F};
  std::vector<vk::DeviceQueueCreateInfo> queues;
  for (const auto& [family, index] : places_of(physical)) {
    auto own = std::ranges::find(queues, family, &vk::DeviceQueueCreateInfo::queueFamilyIndex);
    if (own == queues.end())
      own = queues.insert(own, {.queueFamilyIndex = family, .pQueuePriorities = priorities.data()});
    own->queueCount = std::max(own->queueCount, index + 1);
  }
  return {physical.handle,
          {.pNext = &physical.features.get(),
           .queueCreateInfoCount = static_cast<u32>(queues.size()),
           .pQueueCreateInfos = queues.data(),
           .enabledExtensionCount = static_cast<u32>(physical.extensions.size()),
           .ppEnabledExtensionNames = physical.extensions.data()}};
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

Device::Device(const Physical& physical, VkDevice device, VkQueue queue)
    : physical_(physical),
      handle_(device != nullptr ? vk::raii::Device(physical.handle, device) : make_device(physical),
              device != nullptr) {
  allocator_.reset(make_allocator(physical, handle_));
  const vk::SemaphoreTypeCreateInfo timeline{.semaphoreType = vk::SemaphoreType::eTimeline};
  for (const auto& [family, index] : places_of(physical)) {
    lanes_.push_back({family,
                      queue != nullptr ? vk::raii::Queue(handle_, queue)
                                       : vk::raii::Queue(handle_, family, index),
                      {handle_, {.pNext = &timeline}}});
    if (std::ranges::count(families_, family) == 0) families_.push_back(family);
  }
  if (physical.has_exports) exportable_pool_ = make_exportable_pool(*this);
}

void Device::wait_until_idle() {
  if (handle_.is_borrowed) {
    // The application's own work is not ours to wait for, nor are its other queues ours to touch.
    const vk::SemaphoreWaitInfo last{.semaphoreCount = 1,
                                     .pSemaphores = &*lanes_[index_of(Lane::compute)].timeline,
                                     .pValues = &submitted_[index_of(Lane::compute)]};
    std::ignore = handle_.getDispatcher()->vkWaitSemaphores(*handle_, last, UINT64_MAX);
  } else {
    std::ignore = handle_.getDispatcher()->vkDeviceWaitIdle(*handle_);
  }
  finished_ = submitted_;
}

Device::Points Device::points_of(const Tickets& tickets) const {
  Points points;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (tickets[lane] != 0) points.add(lanes_[lane].timeline, tickets[lane]);
  }
  return points;
}

void Device::submit(Lane lane, vk::CommandBuffer commands, Tickets waits) {
  constexpr std::size_t compute = index_of(Lane::compute);
  if (lane != Lane::compute && gate_ > finished_[compute])
    waits[compute] = std::max(waits[compute], gate_);
  send(lane, commands, points_of(waits), {});
}

void Device::wait_for(vk::Semaphore semaphore, u64 value) {
  send(Lane::compute, nullptr, {{semaphore}, {value}, 1}, {});
  gate_ = submitted_[index_of(Lane::compute)];
}

void Device::signal(vk::Semaphore semaphore, u64 value) {
  // A signal follows all that is before it on its own queue.
  Tickets others = submitted_;
  others[index_of(Lane::compute)] = 0;
  send(Lane::compute, nullptr, points_of(others), {{semaphore}, {value}, 1});
}

void Device::catch_up() noexcept {
  try {
    // A signal follows all that is before it on the queue.
    submit(Lane::compute, nullptr, Tickets{});
  } catch (const vk::SystemError&) {  // NOLINT(bugprone-empty-catch)
    // The next submit reports the loss.
  }
}

void Device::send(Lane lane, vk::CommandBuffer commands, const Points& waits, Points signals) {
  std::array<vk::PipelineStageFlags, lane_count> stages;
  stages.fill(vk::PipelineStageFlagBits::eAllCommands);
  const Queue& queue = lanes_[index_of(lane)];
  const u64 ticket = next_ticket(lane);
  signals.add(queue.timeline, ticket);
  const vk::TimelineSemaphoreSubmitInfo timeline{.waitSemaphoreValueCount = waits.count,
                                                 .pWaitSemaphoreValues = waits.values.data(),
                                                 .signalSemaphoreValueCount = signals.count,
                                                 .pSignalSemaphoreValues = signals.values.data()};
  queue.handle.submit(vk::SubmitInfo{.pNext = &timeline,
                                     .waitSemaphoreCount = waits.count,
                                     .pWaitSemaphores = waits.semaphores.data(),
                                     .pWaitDstStageMask = stages.data(),
                                     .commandBufferCount = commands ? 1U : 0U,
                                     .pCommandBuffers = &commands,
                                     .signalSemaphoreCount = signals.count,
                                     .pSignalSemaphores = signals.semaphores.data()});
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
