#include "backend/vulkan/submitter.hpp"

#include <algorithm>

namespace quire::backend::vulkan {

namespace {

/// A smaller copy is over sooner than another queue can be told of it.
constexpr u64 least_overlapped_bytes = 1 * mebibyte;

Lane lane_for(const Copy& copy) {
  if (copy.from.bytes < least_overlapped_bytes) return Lane::compute;
  if (on_device(copy.from.buffer).heap != Heap::device) return Lane::upload;
  return on_device(copy.to).heap != Heap::device ? Lane::download : Lane::compute;
}

Script::Spot spot_of(const Slice& slice) {
  return {on_device(slice.buffer).memory->buffer(), slice.offset};
}

}  // namespace

Submitter::Submitter(Device& device, const Layout& layout)
    : device_(device),
      clock_(device.handle(), {.queryType = vk::QueryType::eTimestamp, .queryCount = 2}) {
  recorders_.reserve(lane_count);
  for (const Lane lane : {Lane::compute, Lane::upload, Lane::download, Lane::graphics})
    recorders_.emplace_back(device, lane, layout, clock_);
}

void Submitter::submit(std::span<const Command> commands) {
  hazards_.forget(device_.finished());
  for (const Command& command : commands) std::visit([&](const auto& one) { add(one); }, command);
  send();
}

Tickets Submitter::users_of(Buffer& buffer) const {
  return hazards_.before_host(access_to(all_of(buffer), true));
}

void Submitter::add(const Copy& copy) {
  const Slice to{copy.to, copy.to_offset, copy.from.bytes};
  admit(lane_for(copy), Unit::other, std::array{access_to(copy.from, false), access_to(to, true)});
  script_.lines.emplace_back(Script::Move{spot_of(copy.from), spot_of(to), to.bytes});
  script_.writes_to_host |= on_device(copy.to).heap != Heap::device;
}

void Submitter::add(const Clear& clear) {
  admit(Lane::compute, Unit::other, std::array{access_to(clear.slice, true)});
  script_.lines.emplace_back(Script::Move{{}, spot_of(clear.slice), clear.slice.bytes});
}

void Submitter::add(const TexelCopy& copy) {
  DeviceTexture& texture = on_device(copy.texture);
  const Format& format = *texture.shape.format;
  const vk::ImageAspectFlags aspect = aspect_of(format, format.channel);
  admit(format.is_colour() ? Lane::compute : Lane::graphics, Unit::other,
        std::array{access_to(texture, copy.to_texture),
                   access_to(all_of(*copy.buffer), !copy.to_texture)});
  if (std::exchange(texture.is_new, false))
    script_.lines.emplace_back(Script::Open{texture.image->handle(), aspect});

  // Vulkan's last blocks end where the level does.
  const auto [width, height, depth] = texture.shape.of({copy.level}).size;
  const u32 top = copy.origin()[1];
  vk::BufferImageCopy region{.imageSubresource = {aspect, copy.level, 0, 1},
                             .imageOffset = {0, static_cast<std::int32_t>(top), 0},
                             .imageExtent = {width, std::min(copy.extent()[1], height - top), 1}};
  if (texture.shape.axes == 3) {
    region.imageOffset.z = static_cast<std::int32_t>(copy.first_slice);
    region.imageExtent.depth = copy.slices;
  } else {
    region.imageSubresource.baseArrayLayer = copy.first_slice;
    region.imageSubresource.layerCount = copy.slices;
  }
  script_.lines.emplace_back(Script::Texels{texture.image->handle(), texture.layout,
                                            spot_of({copy.buffer}).buffer, region,
                                            copy.to_texture});
}

void Submitter::add(const Dispatch& dispatch) {
  const auto& arguments = static_cast<const Arguments&>(*dispatch.group);
  const ComputePipeline& pipeline = arguments.pipeline();
  const bool is_indirect = dispatch.indirect.buffer != nullptr;
  if (is_indirect) {
    std::vector accesses(arguments.accesses().begin(), arguments.accesses().end());
    accesses.push_back(access_to(dispatch.indirect, false));
    admit(Lane::compute, Unit::other, accesses);
  } else {
    admit(Lane::compute, Unit::shader, arguments.accesses());
  }

  std::vector<u32>& words = pipeline.is_pushed ? script_.pushed : script_.uniform;
  if (!pipeline.is_pushed) words.resize(round_up(words.size(), binding_alignment / 4));
  script_.lines.emplace_back(Script::Run{*pipeline.built->pipeline, pipeline.is_pushed,
                                         static_cast<u32>(words.size()), pipeline.starts.back(),
                                         dispatch.blocks,
                                         is_indirect ? spot_of(dispatch.indirect) : Script::Spot{},
                                         *pipeline.built->layout, arguments.handles()});
  arguments.add_block(dispatch, words);
  script_.writes_to_host |= arguments.writes_to_host();
}

void Submitter::add(const Timestamp& timestamp) {
  admit(Lane::compute, Unit::other, std::array{everything});
  script_.lines.emplace_back(
      Script::Clock{timestamp.result != nullptr ? spot_of({timestamp.result}).buffer : nullptr});
}

void Submitter::admit(Lane lane, Unit unit, std::span<const Access> accesses) {
  if (device_.physical().is_shared) lane = Lane::compute;
  if (lane != lane_) send();
  lane_ = lane;
  const Order order = hazards_.admit(lane, device_.next_ticket(lane), unit, accesses);
  if (order.barrier != Barrier::none) script_.lines.emplace_back(order.barrier);
  std::ranges::transform(waits_, order.waits, waits_.begin(),
                         [](u64 a, u64 b) { return std::max(a, b); });
}

void Submitter::send() {
  if (script_.lines.empty()) return;
  device_.submit(lane_, recorders_[index_of(lane_)].commands_for(script_), waits_);
  script_.clear();
  waits_ = {};
}

}  // namespace quire::backend::vulkan
