// One wgpu-native device for quire and the application. On it quire calls the wgpu-native 27 that
// the application links, and never its own.
//
// Work takes effect in the order it reaches the device's queue, which quire's has once `submit`
// returns. Hold `lock` while you use the device in any way.
#pragma once

#include <mutex>
#include <string_view>
#include <vector>

#include <quire/quire.hpp>

#if __has_include(<wgpu.h>)
#include <wgpu.h>
#else
#include <webgpu/wgpu.h>
#endif

// What quire calls. Applications are built with this list, so a later quire must be able to do
// without any name that is added to it.
// clang-format off
#define QUIRE_WGPU_FUNCTIONS(EACH) \
  EACH(AdapterAddRef) EACH(AdapterGetInfo) EACH(AdapterGetLimits) EACH(AdapterHasFeature) \
  EACH(AdapterInfoFreeMembers) EACH(AdapterRelease) EACH(AdapterRequestDevice) \
  EACH(BindGroupLayoutRelease) EACH(BindGroupRelease) EACH(BufferAddRef) EACH(BufferDestroy) \
  EACH(BufferGetMappedRange) EACH(BufferGetSize) EACH(BufferGetUsage) EACH(BufferMapAsync) \
  EACH(BufferRelease) EACH(BufferUnmap) EACH(CommandBufferRelease) \
  EACH(CommandEncoderBeginComputePass) EACH(CommandEncoderClearBuffer) \
  EACH(CommandEncoderCopyBufferToBuffer) EACH(CommandEncoderCopyBufferToTexture) \
  EACH(CommandEncoderCopyTextureToBuffer) EACH(CommandEncoderFinish) EACH(CommandEncoderRelease) \
  EACH(CommandEncoderResolveQuerySet) EACH(ComputePassEncoderDispatchWorkgroups) \
  EACH(ComputePassEncoderDispatchWorkgroupsIndirect) EACH(ComputePassEncoderEnd) \
  EACH(ComputePassEncoderRelease) EACH(ComputePassEncoderSetBindGroup) \
  EACH(ComputePassEncoderSetPipeline) EACH(ComputePipelineRelease) EACH(CreateInstance) \
  EACH(DeviceAddRef) EACH(DeviceCreateBindGroup) EACH(DeviceCreateBindGroupLayout) \
  EACH(DeviceCreateBuffer) EACH(DeviceCreateCommandEncoder) EACH(DeviceCreateComputePipeline) \
  EACH(DeviceCreatePipelineLayout) EACH(DeviceCreateQuerySet) EACH(DeviceCreateSampler) \
  EACH(DeviceCreateShaderModule) EACH(DeviceCreateTexture) EACH(DeviceGetLimits) \
  EACH(DeviceGetQueue) EACH(DeviceHasFeature) EACH(DevicePopErrorScope) \
  EACH(DevicePushErrorScope) EACH(DeviceRelease) EACH(GetVersion) EACH(InstanceAddRef) \
  EACH(InstanceEnumerateAdapters) EACH(InstanceProcessEvents) EACH(InstanceRelease) \
  EACH(PipelineLayoutRelease) EACH(QuerySetRelease) EACH(QueueGetTimestampPeriod) \
  EACH(QueueOnSubmittedWorkDone) EACH(QueueRelease) EACH(QueueSubmit) EACH(QueueWriteBuffer) \
  EACH(SamplerRelease) EACH(ShaderModuleRelease) EACH(TextureAddRef) EACH(TextureCreateView) \
  EACH(TextureDestroy) EACH(TextureGetDepthOrArrayLayers) EACH(TextureGetDimension) \
  EACH(TextureGetFormat) EACH(TextureGetHeight) EACH(TextureGetMipLevelCount) \
  EACH(TextureGetSampleCount) EACH(TextureGetUsage) EACH(TextureGetWidth) EACH(TextureRelease) \
  EACH(TextureViewRelease)
// clang-format on

namespace quire::webgpu {

struct Handles {
  WGPUInstance instance = nullptr;
  WGPUAdapter adapter = nullptr;
  WGPUDevice device = nullptr;
};

namespace detail {

using Function = void (*)();
using Finder = Function (*)(std::string_view name);

inline Function linked_function(std::string_view name) {
#define QUIRE_FIND(each) \
  if (name == "wgpu" #each) return reinterpret_cast<Function>(&wgpu##each);
  QUIRE_WGPU_FUNCTIONS(QUIRE_FIND)
#undef QUIRE_FIND
  return nullptr;
}

QUIRE_API Device adopt(Finder finder, const Handles& handles, const DeviceOptions& options);
QUIRE_API Device open(Finder finder, const DeviceOptions& options);

}  // namespace detail

/// Runs on the application's device, with the features and limits that it was given.
inline Device adopt(const Handles& handles, const DeviceOptions& options = {}) {
  return detail::adopt(detail::linked_function, handles, options);
}

/// Opens a device to lend to the application, whose own errors go to standard error.
inline Device open(const DeviceOptions& options = {}) {
  return detail::open(detail::linked_function, options);
}

// The rest is for a device from one of those two. Handles that it gives are quire's references.

QUIRE_API Handles handles(const Device& device);

/// Keeps quire's other threads off the device. It must not outlive `device`.
QUIRE_API std::unique_lock<std::recursive_mutex> lock(const Device& device);

/// The application's buffer or texture, which may be released at any time. Destroy or map it only
/// after this and its views have gone, and `wait` has returned. The array cannot change its size.
QUIRE_API AnyArray wrap(const Device& device, WGPUBuffer buffer, Element element);
QUIRE_API Texture wrap(const Device& device, WGPUTexture texture);
template <Plain T>
Array<T> wrap(const Device& device, WGPUBuffer buffer) {
  return Array<T>(wrap(device, buffer, element_of<T>));
}

/// For vertices, indices, indirect counts, storage and copies, until `generation` changes.
QUIRE_API std::vector<Page<WGPUBuffer>> pages(const AnyArray& array);
/// All of it, whatever part the handle is for.
QUIRE_API WGPUTexture texture(const Texture& texture);

}  // namespace quire::webgpu
