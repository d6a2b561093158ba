#include "backend/vulkan/cuda_link.hpp"

#include <algorithm>

#include "backend/vulkan/pipelines.hpp"

namespace quire::backend::vulkan {

namespace {

cuda::Uuid uuid_of(const Device& device) {
  const Physical& physical = device.physical();
  if (device.exportable_pool() == nullptr)
    fail("'{}' is not a GPU whose memory CUDA can see", physical.description.adapter.name);
  using Identity = vk::PhysicalDeviceVulkan11Properties;
  return physical.handle.getProperties2<vk::PhysicalDeviceProperties2, Identity>()
      .get<Identity>()
      .deviceUUID;
}

/// Whether `test` holds for any of the memory that a command uses.
template <class Test>
struct AnyAccess {
  bool operator()(const Slice& slice) const {
    return slice.buffer != nullptr && test(access_to(slice, false));
  }
  bool operator()(const Copy& copy) const {
    return (*this)(copy.from) || (*this)(Slice{copy.to, copy.to_offset, copy.from.bytes});
  }
  bool operator()(const Clear& clear) const { return (*this)(clear.slice); }
  bool operator()(const TexelCopy& copy) const { return (*this)(all_of(*copy.buffer)); }
  bool operator()(const Dispatch& dispatch) const {
    return (*this)(dispatch.indirect) ||
           std::ranges::any_of(static_cast<const Arguments&>(*dispatch.group).accesses(), test);
  }
  bool operator()(const Timestamp& /*unused*/) const { return false; }

  Test test;
};

}  // namespace

CudaLink::CudaLink(Device& device)
    : device_(device),
      context_(uuid_of(device)),
      to_cuda_(make_timeline()),
      from_cuda_(make_timeline()) {}

CudaLink::~CudaLink() {
  if (!context_.finish()) stop_waiting();
  device_.wait_until_idle();
}

CudaLink::Timeline CudaLink::make_timeline() const {
  constexpr auto file = vk::ExternalSemaphoreHandleTypeFlagBits::eOpaqueFd;
  const vk::ExportSemaphoreCreateInfo exported{.handleTypes = file};
  const vk::SemaphoreTypeCreateInfo timeline{.pNext = &exported,
                                             .semaphoreType = vk::SemaphoreType::eTimeline};
  vk::raii::Semaphore semaphore(device_.handle(), {.pNext = &timeline});
  cuda::Owned imported = context_.import_semaphore(
      device_.handle().getSemaphoreFdKHR({.semaphore = semaphore, .handleType = file}));
  return {std::move(semaphore), std::move(imported)};
}

u64 CudaLink::address_of(const Slice& slice) {
  Memory& memory = *on_device(slice.buffer).memory;
  const VmaAllocationInfo2 place = memory.place();
  VkDeviceMemory block = place.allocationInfo.deviceMemory;
  std::shared_ptr<cuda::Mapping> mapping = mappings_[block].lock();
  if (!mapping) {
    std::erase_if(mappings_, [](const auto& entry) { return entry.second.expired(); });
    const int file =
        device_.handle().getMemoryFdKHR({.memory = block, .handleType = exported_memory});
    mapping = std::make_shared<cuda::Mapping>(
        context_.import_memory(file, place.blockSize, place.dedicatedMemory != VK_FALSE));
    mappings_[block] = mapping;
  }
  if (!memory.import) memory.import = context_.until_idle(mapping);
  return mapping->address + place.allocationInfo.offset + slice.offset;
}

u64 CudaLink::share(const Slice& slice, cuda::Stream next) {
  const u64 address = address_of(slice);
  hand_over(next);
  context_.lead_all();
  const Access all = access_to(all_of(*slice.buffer), false);
  ++shared_.try_emplace(all.end, Shared{all.first}).first->second.count;
  return address;
}

void CudaLink::unshare(Buffer& buffer) {
  const auto found = shared_.find(access_to(all_of(buffer), false).end);
  if (--found->second.count == 0) shared_.erase(found);
  must_follow_ = true;
}

void CudaLink::copy(cuda::Direction direction, const Region& packed, const Strided& tensor,
                    cuda::Stream next) {
  std::vector<u64> addresses;
  for (const Slice& slice : packed) addresses.push_back(address_of(slice));
  context_.follow_all();
  hand_over(next);
  must_follow_ = true;
  u64 offset = 0;
  for (auto address = addresses.begin(); const Slice& slice : packed) {
    context_.copy(direction, *address++, slice.bytes, tensor, offset);
    offset += slice.bytes;
  }
  context_.lead_all();
}

bool CudaLink::is_shared(const Access& access) const {
  const auto next = shared_.upper_bound(access.first);
  return next != shared_.end() && next->second.first < access.end;
}

bool CudaLink::uses_shared_memory(std::span<const Command> commands) const {
  const auto test = [this](const Access& access) { return is_shared(access); };
  return !shared_.empty() && std::ranges::any_of(commands, [&](const Command& command) {
    return std::visit(AnyAccess<decltype(test)>{test}, command);
  });
}

void CudaLink::order(std::span<const Command> commands, const std::function<void()>& submit) {
  const bool shares = uses_shared_memory(commands);
  if (shares || must_follow_) follow();
  submit();
  if (!shares) return;
  hand_over();
  context_.lead_all();
}

void CudaLink::follow() {
  const bool was_level = handed_over_ == device_.submitted();
  context_.follow_all();
  context_.signal(from_cuda_.imported, from_cuda_.value + 1);
  device_.wait_for(from_cuda_.semaphore, ++from_cuda_.value);
  waiting_ticket_ = device_.submitted()[index_of(Lane::compute)];
  must_follow_ = false;
  // CUDA has no need to wait for a wait for itself.
  if (was_level) handed_over_ = device_.submitted();
}

void CudaLink::hand_over(cuda::Stream next) {
  if (handed_over_ != device_.submitted() && !device_.has_finished(device_.submitted())) {
    device_.signal(to_cuda_.semaphore, ++to_cuda_.value);
    context_.wait(to_cuda_.imported, to_cuda_.value, next);
  }
  handed_over_ = device_.submitted();
}

void CudaLink::watch() {
  if (waiting_ticket_ <= device_.finished()[index_of(Lane::compute)]) return;
  try {
    context_.check();
  } catch (const Error&) {
    stop_waiting();
    throw;
  }
}

void CudaLink::stop_waiting() const noexcept {
  const auto& calls = *device_.handle().getDispatcher();
  u64 reached = 0;
  std::ignore =
      calls.vkGetSemaphoreCounterValue(*device_.handle(), *from_cuda_.semaphore, &reached);
  const vk::SemaphoreSignalInfo last{.semaphore = from_cuda_.semaphore, .value = from_cuda_.value};
  if (reached < last.value) std::ignore = calls.vkSignalSemaphore(*device_.handle(), last);
}

}  // namespace quire::backend::vulkan
