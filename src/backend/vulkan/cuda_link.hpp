// Lets CUDA see the device's memory, and orders the two APIs' work by a timeline semaphore each
// way. Neither is made to wait for a signal that has yet to be queued, so they cannot hold each
// other up for good.
#pragma once

#include <map>

#include "backend/cuda/context.hpp"
#include "backend/vulkan/memory.hpp"

namespace quire::backend::vulkan {

class CudaLink {
 public:
  /// Throws the reason that there can be none.
  explicit CudaLink(Device& device);
  /// It waits for the device.
  ~CudaLink();
  CudaLink(const CudaLink&) = delete;
  CudaLink& operator=(const CudaLink&) = delete;

  [[nodiscard]] int ordinal() const { return context_.ordinal(); }

  // These come after all that has been submitted.

  /// Gives CUDA's address of it. Until `unshare`, what uses its buffer is in order with CUDA.
  u64 share(const Slice& slice, cuda::Stream next);
  void unshare(Buffer& buffer);
  void copy(cuda::Direction direction, const Region& packed, const Strided& tensor,
            cuda::Stream next);

  [[nodiscard]] bool uses_shared_memory(std::span<const Command> commands) const;
  /// Calls `submit`, with the waits that those commands need.
  void order(std::span<const Command> commands, const std::function<void()>& submit);
  /// Throws if the device is waiting for CUDA in vain.
  void watch();

 private:
  struct Timeline {
    vk::raii::Semaphore semaphore;
    cuda::Owned imported;
    u64 value = 0;
  };
  struct Shared {
    u64 first = 0;
    u32 count = 0;
  };

  [[nodiscard]] Timeline make_timeline() const;
  u64 address_of(const Slice& slice);
  [[nodiscard]] bool is_shared(const Access& access) const;
  /// Has the device wait for CUDA.
  void follow();
  /// Has CUDA's default stream wait for the device.
  void hand_over(cuda::Stream next = 0);
  /// Ends the device's wait for a signal that will never come.
  void stop_waiting() const noexcept;

  Device& device_;
  cuda::Context context_;
  Timeline to_cuda_;
  Timeline from_cuda_;
  /// Small buffers share a block.
  std::map<VkDeviceMemory, std::weak_ptr<cuda::Mapping>> mappings_;
  /// By the device's address of each buffer's end.
  std::map<u64, Shared> shared_;
  /// The submissions that CUDA has been told to wait for.
  Tickets handed_over_{};
  /// Whether CUDA may have work for memory that is not shared, which anything may use next.
  bool must_follow_ = false;
  /// The last submission that waits for CUDA.
  u64 waiting_ticket_ = 0;
};

/// Throws the reason that the backend can have none.
CudaLink& cuda_link_of(Backend& backend);

}  // namespace quire::backend::vulkan
