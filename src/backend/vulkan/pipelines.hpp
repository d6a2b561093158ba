// Pipelines, and what is bound to them.
#pragma once

#include <list>

#include "backend/vulkan/images.hpp"

namespace quire::backend::vulkan {

/// Every shader takes one block of words, pushed or in a uniform buffer, so all have this layout.
/// One with textures adds a second set to it.
struct Layout {
  explicit Layout(const Device& device);

  vk::raii::DescriptorSetLayout block;
  vk::raii::PipelineLayout pipeline;
};

/// The driver's objects for a shader. Any thread may make them.
struct Built {
  Built(const Device& device, const Layout& common, const Shader& shader);

  /// These two are null without textures.
  vk::raii::DescriptorSetLayout handles = nullptr;
  vk::raii::PipelineLayout layout = nullptr;
  vk::raii::Pipeline pipeline = nullptr;
};

struct ComputePipeline : Pipeline {
  ComputePipeline(const std::shared_ptr<Device>& device, std::shared_ptr<Built> made,
                  const Shader& shader);

  Retiring<Built> built;
  std::vector<SlotType> slots;
  std::vector<HandleSlot> handles;
  /// As `block_layout` gives them.
  std::vector<u32> starts;
  bool is_pushed;
};

class Arguments : public BindGroup {
 public:
  Arguments(const std::shared_ptr<Device>& device, std::shared_ptr<ComputePipeline> pipeline,
            std::span<const Region> regions, std::span<const BoundHandle> handles,
            Samplers& samplers);

  [[nodiscard]] const ComputePipeline& pipeline() const { return *pipeline_; }
  [[nodiscard]] std::span<const Access> accesses() const { return accesses_; }
  /// Null without textures.
  [[nodiscard]] vk::DescriptorSet handles() const { return handles_; }
  /// Whether the host may want what a dispatch writes.
  [[nodiscard]] bool writes_to_host() const { return writes_to_host_; }

  /// Appends the block for one dispatch.
  void add_block(const Dispatch& dispatch, std::vector<u32>& words) const;

 private:
  void add_access(const Slice& slice, bool writes);
  void add_handles(const std::shared_ptr<Device>& device, std::span<const BoundHandle> handles,
                   Samplers& samplers);
  /// Gives its address.
  u64 add_table(const std::shared_ptr<Device>& device, const Region& pages, u64 skipped);

  std::shared_ptr<ComputePipeline> pipeline_;
  /// With all but the immediates filled in.
  std::vector<u32> block_;
  const ImmediateBuffer* immediates_ = nullptr;
  std::list<DeviceBuffer> tables_;
  std::optional<Retiring<vk::raii::DescriptorPool>> pool_;
  vk::DescriptorSet handles_;
  std::vector<Access> accesses_;
  bool writes_to_host_ = false;
};

}  // namespace quire::backend::vulkan
