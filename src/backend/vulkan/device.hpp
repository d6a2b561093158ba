// An open device: its queues, and how far each has got. Whatever it made keeps it alive.
#pragma once

#include <deque>

#include "backend/vulkan/adapters.hpp"
#include "backend/vulkan/hazards.hpp"

namespace quire::backend::vulkan {

class Device {
 public:
  /// It borrows the two handles, if they are given.
  explicit Device(const Physical& physical, VkDevice device = nullptr, VkQueue queue = nullptr);
  ~Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const Physical& physical() const { return physical_; }
  [[nodiscard]] const vk::raii::Device& handle() const { return handle_; }
  [[nodiscard]] VmaAllocator allocator() const { return allocator_.get(); }
  /// For the heap `device`, where CUDA could be given that memory. Otherwise null.
  [[nodiscard]] VmaPool exportable_pool() const { return exportable_pool_.get(); }
  [[nodiscard]] u32 family(Lane lane) const { return lanes_[index_of(lane)].family; }
  /// Those of all the lanes, each once.
  [[nodiscard]] const std::vector<u32>& families() const { return families_; }
  [[nodiscard]] vk::Queue queue(Lane lane) const { return lanes_[index_of(lane)].handle; }
  /// It counts the lane's submissions as they finish.
  [[nodiscard]] vk::Semaphore timeline(Lane lane) const { return lanes_[index_of(lane)].timeline; }

  [[nodiscard]] u64 next_ticket(Lane lane) const { return submitted_[index_of(lane)] + 1; }
  void submit(Lane lane, vk::CommandBuffer commands, Tickets waits);
  /// Holds all that is later submitted until another's semaphore is signalled.
  void wait_for(vk::Semaphore semaphore, u64 value);
  /// Signals one once all that has been submitted is done.
  void signal(vk::Semaphore semaphore, u64 value);
  /// Makes what the application has submitted to a shared queue count as submitted here too.
  void catch_up() noexcept;
  [[nodiscard]] const Tickets& submitted() const { return submitted_; }

  /// Learns what has finished, and frees what was waiting for that.
  void look();
  [[nodiscard]] const Tickets& finished() const { return finished_; }
  [[nodiscard]] bool has_finished(const Tickets& tickets) const;

  /// Or until it is found to be lost. After that it may be destroyed either way.
  void wait_until_idle();

  /// Frees something once all that has been submitted is done.
  void retire(std::shared_ptr<void> object);
  /// How often that was asked. What was recorded before may mention what is gone.
  [[nodiscard]] u64 retirements() const { return retirements_; }

 private:
  struct Queue {
    u32 family;
    vk::raii::Queue handle;
    vk::raii::Semaphore timeline;
  };

  /// Semaphores, each with a value.
  struct Points {
    void add(vk::Semaphore semaphore, u64 value) {
      semaphores[count] = semaphore;
      values[count++] = value;
    }

    std::array<vk::Semaphore, lane_count> semaphores{};
    Tickets values{};
    u32 count = 0;
  };

  [[nodiscard]] Points points_of(const Tickets& tickets) const;
  /// It signals the lane's timeline too.
  void send(Lane lane, vk::CommandBuffer commands, const Points& waits, Points signals);

  Physical physical_;
  MaybeBorrowed<vk::raii::Device> handle_;
  std::unique_ptr<VmaAllocator_T, void (*)(VmaAllocator)> allocator_{nullptr, vmaDestroyAllocator};
  std::shared_ptr<VmaPool_T> exportable_pool_;
  /// Lanes share a queue where the device has too few.
  std::vector<Queue> lanes_;
  std::vector<u32> families_;
  Tickets submitted_{};
  Tickets finished_{};
  /// The last submission of `wait_for`, which is in the lane `compute`.
  u64 gate_ = 0;
  std::deque<std::pair<Tickets, std::shared_ptr<void>>> retired_;
  u64 retirements_ = 0;
};

}  // namespace quire::backend::vulkan
