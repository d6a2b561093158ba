// Turns scripts into command buffers for one lane, and keeps the last few to be submitted again.
#pragma once

#include <list>

#include "backend/vulkan/pipelines.hpp"
#include "backend/vulkan/script.hpp"

namespace quire::backend::vulkan {

class Recorder {
 public:
  /// `clock` has two timestamps.
  Recorder(const Device& device, Lane lane, const Layout& layout, vk::QueryPool clock);

  /// For the lane's next submission.
  vk::CommandBuffer commands_for(const Script& script);

 private:
  /// Holds the blocks that are not pushed.
  struct Uniforms {
    Uniforms(const Device& device, const Layout& layout, u64 bytes);

    u64 bytes;
    Memory memory;
    vk::raii::DescriptorPool pool = nullptr;
    vk::DescriptorSet set;
  };

  struct Recording {
    vk::raii::CommandBuffer commands;
    std::unique_ptr<Uniforms> uniforms{};
    Script script{};
    /// The device's count of them when it was recorded, and its last submission.
    u64 retirements = 0;
    u64 ticket = 0;
  };

  /// One that is not in use.
  std::list<Recording>::iterator take_spare();
  void record(Recording& recording) const;

  const Device& device_;
  Lane lane_;
  const Layout& layout_;
  vk::QueryPool clock_;
  vk::raii::CommandPool pool_;
  /// The most recently submitted first.
  std::list<Recording> recordings_;
};

}  // namespace quire::backend::vulkan
