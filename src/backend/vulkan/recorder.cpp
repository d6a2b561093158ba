#include "backend/vulkan/recorder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace quire::backend::vulkan {

namespace {

/// Enough for each buffer of a staging ring, or for the batches of a long Sequence.
constexpr std::size_t kept_recordings = 16;

using Stage = vk::PipelineStageFlagBits;
using Use = vk::AccessFlagBits;

/// Records each kind of line.
struct Writer {
  void operator()(Barrier line) const {
    if (line == Barrier::shaders) {
      const vk::MemoryBarrier light{.srcAccessMask = Use::eShaderWrite,
                                    .dstAccessMask = Use::eShaderRead | Use::eShaderWrite};
      return commands.pipelineBarrier(Stage::eComputeShader, Stage::eComputeShader, {}, light, {},
                                      {});
    }
    barrier(stages() | (lane == Lane::compute ? Stage::eDrawIndirect : Stage{}),
            Use::eMemoryRead | Use::eMemoryWrite);
  }

  void operator()(const Script::Move& move) const {
    const auto [target, offset] = move.to;
    if (move.from.buffer == nullptr) return commands.fillBuffer(target, offset, move.bytes, 0);
    commands.copyBuffer(move.from.buffer, target,
                        vk::BufferCopy{move.from.offset, offset, move.bytes});
  }

  void operator()(const Script::Open& open) const {
    const vk::ImageMemoryBarrier change{
        .dstAccessMask = Use::eMemoryRead | Use::eMemoryWrite,
        .newLayout = vk::ImageLayout::eGeneral,
        .srcQueueFamilyIndex = vk::QueueFamilyIgnored,
        .dstQueueFamilyIndex = vk::QueueFamilyIgnored,
        .image = open.image,
        .subresourceRange = {open.aspect, 0, vk::RemainingMipLevels, 0, vk::RemainingArrayLayers}};
    commands.pipelineBarrier(stages(), stages(), {}, {}, {}, change);
  }

  void operator()(const Script::Texels& copy) const {
    if (copy.to_image)
      return commands.copyBufferToImage(copy.buffer, copy.image, copy.layout, copy.region);
    commands.copyImageToBuffer(copy.image, copy.layout, copy.buffer, copy.region);
  }

  void operator()(const Script::Run& run) {
    constexpr auto point = vk::PipelineBindPoint::eCompute;
    if (std::exchange(bound, run.pipeline) != run.pipeline)
      commands.bindPipeline(point, run.pipeline);
    if (run.is_pushed) {
      commands.pushConstants<u32>(layout, vk::ShaderStageFlagBits::eCompute, 0,
                                  {run.word_count, &script.pushed[run.first_word]});
    } else {
      commands.bindDescriptorSets(point, layout, 0, uniforms, 4 * run.first_word);
    }
    if (run.handles != nullptr)
      commands.bindDescriptorSets(point, run.layout, 1, vk::DescriptorSet(run.handles), {});
    if (run.indirect.buffer != nullptr)
      return commands.dispatchIndirect(run.indirect.buffer, run.indirect.offset);
    commands.dispatch(run.blocks[0], run.blocks[1], run.blocks[2]);
  }

  void operator()(const Script::Clock& reading) const {
    if (reading.result == nullptr) commands.resetQueryPool(clock, 0, 2);
    commands.writeTimestamp(Stage::eBottomOfPipe, clock, reading.result == nullptr ? 0 : 1);
    if (reading.result == nullptr) return;
    commands.copyQueryPoolResults(clock, 0, 2, reading.result, 0, sizeof(u64),
                                  vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait);
  }

  [[nodiscard]] vk::PipelineStageFlags stages() const {
    return Stage::eTransfer | (lane == Lane::compute ? Stage::eComputeShader : Stage{});
  }

  void barrier(vk::PipelineStageFlags next, vk::AccessFlags uses) const {
    const vk::MemoryBarrier all{.srcAccessMask = Use::eMemoryWrite, .dstAccessMask = uses};
    commands.pipelineBarrier(stages(), next, {}, all, {}, {});
  }

  /// Between quire's work and the application's, of which it knows nothing.
  void border() const {
    const vk::MemoryBarrier all{.srcAccessMask = Use::eMemoryWrite,
                                .dstAccessMask = Use::eMemoryRead | Use::eMemoryWrite};
    commands.pipelineBarrier(Stage::eAllCommands, Stage::eAllCommands | Stage::eHost, {}, all, {},
                             {});
  }

  const vk::raii::CommandBuffer& commands;
  const Script& script;
  Lane lane;
  vk::PipelineLayout layout;
  vk::DescriptorSet uniforms;
  vk::QueryPool clock;
  VkPipeline bound = nullptr;
};

/// A binding is this long wherever it starts.
u64 uniform_range(const Device& device) {
  return device.physical().description.capabilities.uniform_bytes;
}

}  // namespace

Recorder::Uniforms::Uniforms(const Device& device, const Layout& layout, u64 bytes)
    : bytes(bytes), memory(device, bytes + uniform_range(device), Heap::near_device) {
  const vk::DescriptorPoolSize one{vk::DescriptorType::eUniformBufferDynamic, 1};
  pool = {device.handle(),
          {.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
           .maxSets = 1,
           .poolSizeCount = 1,
           .pPoolSizes = &one}};
  const vk::DescriptorSetAllocateInfo wanted{
      .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &*layout.block};
  set = device.handle().allocateDescriptorSets(wanted)[0].release();
  const vk::DescriptorBufferInfo buffer{memory.buffer(), 0, uniform_range(device)};
  const vk::WriteDescriptorSet write{
      .dstSet = set, .descriptorCount = 1, .descriptorType = one.type, .pBufferInfo = &buffer};
  device.handle().updateDescriptorSets(write, {});
}

Recorder::Recorder(const Device& device, Lane lane, const Layout& layout, vk::QueryPool clock)
    : device_(device),
      lane_(lane),
      layout_(layout),
      clock_(clock),
      pool_(device.handle(), {.flags = vk::CommandPoolCreateFlagBits::eResetCommandBuffer,
                              .queueFamilyIndex = device.family(lane)}) {}

vk::CommandBuffer Recorder::commands_for(const Script& script) {
  auto found = std::ranges::find_if(recordings_, [&](const Recording& recording) {
    return recording.retirements == device_.retirements() && recording.script == script;
  });
  if (found == recordings_.end()) {
    found = take_spare();
    found->script = script;
    found->retirements = device_.retirements();
    record(*found);
  }
  found->ticket = device_.next_ticket(lane_);
  recordings_.splice(recordings_.begin(), recordings_, found);
  return found->commands;
}

std::list<Recorder::Recording>::iterator Recorder::take_spare() {
  if (recordings_.size() < kept_recordings ||
      recordings_.back().ticket > device_.finished()[index_of(lane_)]) {
    vk::raii::CommandBuffers one(device_.handle(), {.commandPool = pool_, .commandBufferCount = 1});
    recordings_.push_back({std::move(one[0])});
  }
  return std::prev(recordings_.end());
}

void Recorder::record(Recording& recording) const {
  const Script& script = recording.script;
  std::unique_ptr<Uniforms>& uniforms = recording.uniforms;
  if (const u64 bytes = 4 * script.uniform.size(); bytes > 0) {
    if (!uniforms || uniforms->bytes < bytes)
      uniforms = std::make_unique<Uniforms>(device_, layout_, std::bit_ceil(bytes));
    std::memcpy(uniforms->memory.mapped(), script.uniform.data(), bytes);
  }
  recording.commands.begin({.flags = vk::CommandBufferUsageFlagBits::eSimultaneousUse});
  Writer writer{recording.commands,
                script,
                lane_,
                layout_.pipeline,
                uniforms ? uniforms->set : nullptr,
                clock_};
  if (device_.physical().is_shared) writer.border();
  for (const auto& line : script.lines) std::visit(writer, line);
  if (device_.physical().is_shared) writer.border();
  if (script.writes_to_host) writer.barrier(Stage::eHost, Use::eHostRead | Use::eHostWrite);
  recording.commands.end();
}

}  // namespace quire::backend::vulkan
