#include "backend/wgpu/encoder.hpp"

namespace quire::backend::wgpu {

namespace {

/// Records commands, keeping one compute pass open across dispatches.
class Encoder {
 public:
  Encoder(const Functions& api, WGPUDevice device, WGPUQuerySet clock)
      : api_(api),
        encoder_(api.own(api.DeviceCreateCommandEncoder(device, nullptr))),
        clock_(clock) {}

  void operator()(const Copy& copy) {
    api_.CommandEncoderCopyBufferToBuffer(outside_pass(), raw(copy.from.buffer), copy.from.offset,
                                          raw(copy.to), copy.to_offset, copy.from.bytes);
  }

  void operator()(const Clear& clear) {
    api_.CommandEncoderClearBuffer(outside_pass(), raw(clear.slice.buffer), clear.slice.offset,
                                   clear.slice.bytes);
  }

  void operator()(const TexelCopy& copy) {
    const auto [x, y, z] = copy.origin();
    const auto [width, height, depth] = copy.extent();
    const WGPUExtent3D size{width, height, depth};
    const WGPUTexelCopyBufferInfo buffer{{0, copy.pitch_bytes, copy.rows}, raw(copy.buffer)};
    const WGPUTexelCopyTextureInfo texture{
        wrapped(*copy.texture).raw(), copy.level, {x, y, z}, WGPUTextureAspect_All};
    if (copy.to_texture)
      return api_.CommandEncoderCopyBufferToTexture(outside_pass(), &buffer, &texture, &size);
    api_.CommandEncoderCopyTextureToBuffer(outside_pass(), &texture, &buffer, &size);
  }

  void operator()(const Dispatch& dispatch) {
    const auto& group = static_cast<const WgpuBindGroup&>(*dispatch.group);
    if (!pass_) pass_ = api_.own(api_.CommandEncoderBeginComputePass(encoder_.get(), nullptr));
    if (pipeline_ != group.pipeline.get()) {
      pipeline_ = group.pipeline.get();
      api_.ComputePassEncoderSetPipeline(pass_.get(), pipeline_->handle.get());
    }
    api_.ComputePassEncoderSetBindGroup(pass_.get(), 0, group.handle.get(),
                                        dispatch.immediate_count,
                                        dispatch.immediate_offsets.data());
    if (dispatch.indirect.buffer != nullptr) {
      api_.ComputePassEncoderDispatchWorkgroupsIndirect(pass_.get(), raw(dispatch.indirect.buffer),
                                                        dispatch.indirect.offset);
    } else {
      const auto [x, y, z] = dispatch.blocks;
      api_.ComputePassEncoderDispatchWorkgroups(pass_.get(), x, y, z);
    }
  }

  void operator()(const Timestamp& timestamp) {
    const WGPUComputePassTimestampWrites writes{clock_, WGPU_QUERY_SET_INDEX_UNDEFINED,
                                                timestamp.result != nullptr ? 1U : 0U};
    WGPUComputePassDescriptor descriptor{};
    descriptor.timestampWrites = &writes;
    pass_ = api_.own(api_.CommandEncoderBeginComputePass(outside_pass(), &descriptor));
    if (timestamp.result == nullptr) {
      outside_pass();
    } else {
      api_.CommandEncoderResolveQuerySet(outside_pass(), clock_, 0, 2, raw(timestamp.result), 0);
    }
  }

  Handle<WGPUCommandBuffer> finish() {
    return api_.own(api_.CommandEncoderFinish(outside_pass(), nullptr));
  }

 private:
  static WGPUBuffer raw(Buffer* buffer) { return wrapped(*buffer).raw(); }

  WGPUCommandEncoder outside_pass() {
    if (pass_) api_.ComputePassEncoderEnd(pass_.get());
    pass_.reset();
    pipeline_ = nullptr;
    return encoder_.get();
  }

  const Functions& api_;
  Handle<WGPUCommandEncoder> encoder_;
  WGPUQuerySet clock_;
  Handle<WGPUComputePassEncoder> pass_;
  const WgpuPipeline* pipeline_ = nullptr;
};

}  // namespace

Handle<WGPUCommandBuffer> encode(const Functions& api, WGPUDevice device, WGPUQuerySet clock,
                                 std::span<const Command> commands) {
  Encoder encoder(api, device, clock);
  for (const Command& command : commands) std::visit(encoder, command);
  return encoder.finish();
}

}  // namespace quire::backend::wgpu
