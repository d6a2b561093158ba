// Buffers, each with an address.
#pragma once

#include "backend/vulkan/device.hpp"

namespace quire::backend::vulkan {

/// Where memory is, and who can reach it.
enum class Heap : std::uint8_t {
  device,
  /// The host writes it in order, and a shader reads it often.
  near_device,
  /// Cached, even for uploads: the device can then take them from the cache.
  host,
};

VmaAllocationCreateInfo wishes_for(const Device& device, u64 bytes, Heap heap);

/// Null if the driver cannot export parts of a block.
std::shared_ptr<VmaPool_T> make_exportable_pool(const Device& device);

/// It is freed at once when it goes.
class Memory {
 public:
  /// It is out of memory if the driver's budget has no room.
  Memory(const Device& device, u64 bytes, Heap heap, bool may_export = false);
  /// The application's.
  Memory(const Device& device, VkBuffer buffer);
  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  [[nodiscard]] vk::Buffer buffer() const { return buffer_; }
  [[nodiscard]] u64 address() const { return address_; }
  /// Null in the heap `device`.
  [[nodiscard]] std::byte* mapped() const { return mapped_; }
  void set_label(const std::string& label) const;
  /// In the driver's allocation, which may be a block that others share.
  [[nodiscard]] VmaAllocationInfo2 place() const;

  /// CUDA's view of it, which goes first.
  std::shared_ptr<void> import;

 private:
  const Device& device_;
  VkBuffer buffer_ = nullptr;
  VmaAllocation allocation_ = nullptr;
  u64 address_ = 0;
  std::byte* mapped_ = nullptr;
};

/// What the driver's budget leaves of the device's own memory, now.
u64 spare_device_bytes(const Device& device);

/// A share in something that lasts until the work submitted while it was held is done.
template <class T>
class Retiring {
 public:
  Retiring(std::shared_ptr<Device> device, std::shared_ptr<T> object)
      : device_(std::move(device)), object_(std::move(object)) {}
  ~Retiring() {
    if (is_lent_) device_->catch_up();
    device_->retire(std::move(object_));
  }
  Retiring(const Retiring&) = delete;
  Retiring& operator=(const Retiring&) = delete;

  T* operator->() const { return object_.get(); }
  T& operator*() const { return *object_; }
  /// For the application, whose work it must then outlast too.
  [[nodiscard]] T& lent() const {
    is_lent_ = true;
    return *object_;
  }

 private:
  std::shared_ptr<Device> device_;
  std::shared_ptr<T> object_;
  mutable bool is_lent_ = false;
};

struct DeviceBuffer : Buffer {
  DeviceBuffer(const std::shared_ptr<Device>& device, u64 bytes, Heap heap, bool may_export = false)
      : Buffer(bytes),
        memory(device, std::make_shared<Memory>(*device, bytes, heap, may_export)),
        heap(heap) {}
  DeviceBuffer(const std::shared_ptr<Device>& device, const sharing::ForeignBuffer& foreign)
      : Buffer(foreign.bytes),
        memory(device, std::make_shared<Memory>(*device, from_handle<VkBuffer>(foreign.handle))),
        heap(Heap::device) {}

  [[nodiscard]] u64 handle() const override { return to_handle(VkBuffer(memory.lent().buffer())); }
  void set_label(const std::string& label) override { memory->set_label(label); }

  Retiring<Memory> memory;
  Heap heap;
};

/// The device never sees it: its values are copied into each dispatch's block.
struct ImmediateBuffer : Buffer {
  explicit ImmediateBuffer(u64 bytes) : Buffer(bytes), words(bytes / 4) {}

  std::vector<u32> words;
};

inline DeviceBuffer& on_device(Buffer* buffer) { return static_cast<DeviceBuffer&>(*buffer); }

inline Access access_to(const Slice& slice, bool writes) {
  const u64 first = on_device(slice.buffer).memory->address() + slice.offset;
  return {first, first + slice.bytes, writes};
}

}  // namespace quire::backend::vulkan
