#include "backend/vulkan/pipelines.hpp"

#include <algorithm>
#include <cstring>

namespace quire::backend::vulkan {

namespace {

constexpr auto compute_stage = vk::ShaderStageFlagBits::eCompute;

/// A dispatch that touches more ranges is taken to write everything.
constexpr std::size_t most_accesses = 24;

vk::raii::DescriptorSetLayout make_block_layout(const Device& device) {
  const vk::DescriptorSetLayoutBinding binding{
      .descriptorType = vk::DescriptorType::eUniformBufferDynamic,
      .descriptorCount = 1,
      .stageFlags = compute_stage};
  return {device.handle(), {.bindingCount = 1, .pBindings = &binding}};
}

vk::raii::PipelineLayout make_pipeline_layout(const Device& device, vk::DescriptorSetLayout block) {
  const vk::PushConstantRange pushed{.stageFlags = compute_stage,
                                     .size = device.physical().description.capabilities.push_bytes};
  return {device.handle(),
          {.setLayoutCount = 1,
           .pSetLayouts = &block,
           .pushConstantRangeCount = 1,
           .pPushConstantRanges = &pushed}};
}

std::shared_ptr<vk::raii::Pipeline> make_pipeline(const Device& device, const Layout& layout,
                                                  const Shader& shader) {
  const vk::raii::ShaderModule module(
      device.handle(), {.codeSize = 4 * shader.spirv.size(), .pCode = shader.spirv.data()});
  vk::PipelineShaderStageCreateInfo stage{
      .stage = compute_stage, .module = module, .pName = "quire_main"};
  const u32 subgroup = device.physical().full_subgroup;
  if (subgroup != 0 && shader.subgroup_row != 0 && shader.subgroup_row % subgroup == 0)
    stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
  return std::make_shared<vk::raii::Pipeline>(
      device.handle(), nullptr,
      vk::ComputePipelineCreateInfo{.stage = stage, .layout = layout.pipeline});
}

}  // namespace

Layout::Layout(const Device& device)
    : block(make_block_layout(device)), pipeline(make_pipeline_layout(device, block)) {}

ComputePipeline::ComputePipeline(const std::shared_ptr<Device>& device, const Layout& layout,
                                 const Shader& shader)
    : handle(device, make_pipeline(*device, layout, shader)),
      slots(shader.slots),
      starts(block_layout(slots)),
      is_pushed(shader.is_pushed) {}

Arguments::Arguments(const std::shared_ptr<Device>& device,
                     std::shared_ptr<ComputePipeline> pipeline, std::span<const Region> regions)
    : pipeline_(std::move(pipeline)), block_(pipeline_->starts.back()) {
  for (std::size_t i = 0; i < regions.size(); ++i) {
    const SlotType& slot = pipeline_->slots[i];
    const Slice& first = regions[i].front();
    if (slot.kind == SlotKind::immediate) {
      immediates_ = static_cast<const ImmediateBuffer*>(first.buffer);
      continue;
    }
    u32* const words = &block_[pipeline_->starts[i]];
    u64 address = access_to(first, false).first;
    if (slot.page_bytes != 0) {
      // The first slice runs to the end of its page.
      words[2] = static_cast<u32>(slot.page_bytes - first.bytes);
      address = add_table(device, regions[i], words[2]);
    }
    std::memcpy(words, &address, sizeof address);
    for (const Slice& slice : regions[i]) add_access(slice, slot.kind == SlotKind::read_write);
  }
  if (accesses_.size() > most_accesses) accesses_ = {everything};
}

void Arguments::add_access(const Slice& slice, bool writes) {
  writes_to_host_ |= writes && on_device(slice.buffer).heap != Heap::device;
  const Access next = access_to(slice, writes);
  if (!accesses_.empty() && accesses_.back().end == next.first &&
      accesses_.back().writes == writes) {
    accesses_.back().end = next.end;
  } else {
    accesses_.push_back(next);
  }
}

u64 Arguments::add_table(const std::shared_ptr<Device>& device, const Region& pages, u64 skipped) {
  std::vector<u64> addresses;
  for (const Slice& page : pages) addresses.push_back(access_to(page, false).first);
  addresses[0] -= skipped;
  const std::span bytes = std::as_bytes(std::span(addresses));
  const Memory& table = *tables_.emplace_back(device, bytes.size(), Heap::near_device).memory;
  std::ranges::copy(bytes, table.mapped());
  return table.address();
}

void Arguments::add_block(const Dispatch& dispatch, std::vector<u32>& words) const {
  const auto block = words.insert(words.end(), block_.begin(), block_.end());
  const u32* offset = dispatch.immediate_offsets.data();
  for (std::size_t i = 0; i < pipeline_->slots.size(); ++i) {
    const SlotType& slot = pipeline_->slots[i];
    if (slot.kind != SlotKind::immediate) continue;
    std::copy_n(&immediates_->words[*offset++ / 4], slot.value_bytes / 4,
                block + pipeline_->starts[i]);
  }
}

}  // namespace quire::backend::vulkan
