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

vk::DescriptorType descriptor_for(const HandleType& type) {
  using enum vk::DescriptorType;
  return !type.is_texture() ? eSampler : type.format != nullptr ? eStorageImage : eSampledImage;
}

vk::raii::DescriptorSetLayout make_handles_layout(const Device& device, const Shader& shader) {
  std::vector<vk::DescriptorSetLayoutBinding> bindings;
  bindings.reserve(shader.handles.size());
  for (u32 h = 0; h < shader.handles.size(); ++h)
    bindings.push_back({h, descriptor_for(shader.handles[h].type), 1, compute_stage});
  return {device.handle(),
          {.bindingCount = static_cast<u32>(bindings.size()), .pBindings = bindings.data()}};
}

vk::raii::PipelineLayout make_pipeline_layout(const Device& device,
                                              std::initializer_list<vk::DescriptorSetLayout> sets) {
  const vk::PushConstantRange pushed{.stageFlags = compute_stage,
                                     .size = device.physical().description.capabilities.push_bytes};
  return {device.handle(),
          {.setLayoutCount = static_cast<u32>(sets.size()),
           .pSetLayouts = sets.begin(),
           .pushConstantRangeCount = 1,
           .pPushConstantRanges = &pushed}};
}

vk::raii::Pipeline make_pipeline(const Device& device, vk::PipelineLayout layout,
                                 const Shader& shader) {
  const vk::raii::ShaderModule module(
      device.handle(), {.codeSize = 4 * shader.spirv.size(), .pCode = shader.spirv.data()});
  vk::PipelineShaderStageCreateInfo stage{
      .stage = compute_stage, .module = module, .pName = "quire_main"};
  const u32 subgroup = device.physical().full_subgroup;
  if (subgroup != 0 && shader.subgroup_row != 0 && shader.subgroup_row % subgroup == 0)
    stage.flags = vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups;
  return {device.handle(), nullptr,
          vk::ComputePipelineCreateInfo{.stage = stage, .layout = layout}};
}

}  // namespace

Layout::Layout(const Device& device)
    : block(make_block_layout(device)), pipeline(make_pipeline_layout(device, {*block})) {}

Built::Built(const Device& device, const Layout& common, const Shader& shader) {
  if (!shader.handles.empty()) {
    handles = make_handles_layout(device, shader);
    layout = make_pipeline_layout(device, {*common.block, *handles});
  }
  pipeline = make_pipeline(device, *layout ? *layout : *common.pipeline, shader);
}

ComputePipeline::ComputePipeline(const std::shared_ptr<Device>& device, std::shared_ptr<Built> made,
                                 const Shader& shader)
    : built(device, std::move(made)),
      slots(shader.slots),
      handles(shader.handles),
      starts(block_layout(slots)),
      is_pushed(shader.is_pushed) {}

Arguments::Arguments(const std::shared_ptr<Device>& device,
                     std::shared_ptr<ComputePipeline> pipeline, std::span<const Region> regions,
                     std::span<const BoundHandle> handles, Samplers& samplers)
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
  if (!handles.empty()) add_handles(device, handles, samplers);
  if (accesses_.size() > most_accesses) accesses_ = {everything};
}

void Arguments::add_handles(const std::shared_ptr<Device>& device,
                            std::span<const BoundHandle> handles, Samplers& samplers) {
  std::vector<vk::DescriptorPoolSize> sizes;
  for (const HandleSlot& slot : pipeline_->handles) sizes.push_back({descriptor_for(slot.type), 1});
  pool_.emplace(device, std::make_shared<vk::raii::DescriptorPool>(
                            device->handle(), vk::DescriptorPoolCreateInfo{
                                                  .maxSets = 1,
                                                  .poolSizeCount = static_cast<u32>(sizes.size()),
                                                  .pPoolSizes = sizes.data()}));
  const vk::DescriptorSetAllocateInfo wanted{.descriptorPool = **pool_,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &*pipeline_->built->handles};
  handles_ = device->handle().allocateDescriptorSets(wanted)[0].release();
  for (u32 h = 0; h < handles.size(); ++h) {
    const HandleType& type = pipeline_->handles[h].type;
    vk::DescriptorImageInfo image{};
    if (type.is_texture()) {
      const DeviceTexture& texture = on_device(handles[h].view.texture);
      image.imageView = texture.image->view(*texture.shape.format, handles[h].view.part, type);
      image.imageLayout = texture.layout;
      accesses_.push_back(access_to(texture, type.is_written()));
    } else {
      image.sampler = samplers[handles[h].sampling];
    }
    device->handle().updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = handles_,
                                                                 .dstBinding = h,
                                                                 .descriptorCount = 1,
                                                                 .descriptorType = sizes[h].type,
                                                                 .pImageInfo = &image},
                                          {});
  }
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
