// All that a command buffer is recorded from, as plain data. Two that are equal do the same, so the
// second need not be recorded.
#pragma once

#include <variant>

#include "backend/vulkan/api.hpp"
#include "backend/vulkan/hazards.hpp"

namespace quire::backend::vulkan {

struct Script {
  struct Spot {
    VkBuffer buffer = nullptr;
    u64 offset = 0;

    bool operator==(const Spot&) const = default;
  };

  /// With no source, it writes zeros.
  struct Move {
    Spot from;
    Spot to;
    u64 bytes = 0;

    bool operator==(const Move&) const = default;
  };
  /// Puts a new image in the general layout.
  struct Open {
    VkImage image = nullptr;
    vk::ImageAspectFlags aspect;

    bool operator==(const Open&) const = default;
  };
  struct Texels {
    VkImage image = nullptr;
    vk::ImageLayout layout;
    VkBuffer buffer = nullptr;
    vk::BufferImageCopy region;
    bool to_image = false;

    bool operator==(const Texels&) const = default;
  };
  struct Run {
    VkPipeline pipeline = nullptr;
    /// Its block, in `pushed` or else in `uniform`.
    bool is_pushed = false;
    u32 first_word = 0;
    u32 word_count = 0;
    std::array<u32, 3> blocks{};
    Spot indirect{};
    /// Null without textures.
    VkPipelineLayout layout = nullptr;
    VkDescriptorSet handles = nullptr;

    bool operator==(const Run&) const = default;
  };
  /// As Timestamp.
  struct Clock {
    VkBuffer result = nullptr;

    bool operator==(const Clock&) const = default;
  };

  std::vector<std::variant<Barrier, Move, Open, Texels, Run, Clock>> lines;
  std::vector<u32> pushed;
  std::vector<u32> uniform;
  bool writes_to_host = false;

  bool operator==(const Script&) const = default;

  /// It keeps its memory.
  void clear() {
    lines.clear();
    pushed.clear();
    uniform.clear();
    writes_to_host = false;
  }
};

}  // namespace quire::backend::vulkan
