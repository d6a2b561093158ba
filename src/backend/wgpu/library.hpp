// wgpu-native is loaded when it is first needed, and called through a table. So quire runs without
// it, and a program that has Dawn or another wgpu under the same names keeps them to itself.
#pragma once

#include <string>
#include <type_traits>

#include <wgpu.h>

namespace quire::backend::wgpu {

#define QUIRE_WGPU_FUNCTIONS(EACH)                   \
  EACH(AdapterGetInfo)                               \
  EACH(AdapterGetLimits)                             \
  EACH(AdapterHasFeature)                            \
  EACH(AdapterInfoFreeMembers)                       \
  EACH(AdapterRelease)                               \
  EACH(AdapterRequestDevice)                         \
  EACH(BindGroupLayoutRelease)                       \
  EACH(BindGroupRelease)                             \
  EACH(BufferDestroy)                                \
  EACH(BufferGetMappedRange)                         \
  EACH(BufferMapAsync)                               \
  EACH(BufferRelease)                                \
  EACH(BufferUnmap)                                  \
  EACH(CommandBufferRelease)                         \
  EACH(CommandEncoderBeginComputePass)               \
  EACH(CommandEncoderClearBuffer)                    \
  EACH(CommandEncoderCopyBufferToBuffer)             \
  EACH(CommandEncoderFinish)                         \
  EACH(CommandEncoderRelease)                        \
  EACH(CommandEncoderResolveQuerySet)                \
  EACH(ComputePassEncoderDispatchWorkgroups)         \
  EACH(ComputePassEncoderDispatchWorkgroupsIndirect) \
  EACH(ComputePassEncoderEnd)                        \
  EACH(ComputePassEncoderRelease)                    \
  EACH(ComputePassEncoderSetBindGroup)               \
  EACH(ComputePassEncoderSetPipeline)                \
  EACH(ComputePipelineRelease)                       \
  EACH(CreateInstance)                               \
  EACH(DeviceCreateBindGroup)                        \
  EACH(DeviceCreateBindGroupLayout)                  \
  EACH(DeviceCreateBuffer)                           \
  EACH(DeviceCreateCommandEncoder)                   \
  EACH(DeviceCreateComputePipeline)                  \
  EACH(DeviceCreatePipelineLayout)                   \
  EACH(DeviceCreateQuerySet)                         \
  EACH(DeviceCreateShaderModule)                     \
  EACH(DeviceGetQueue)                               \
  EACH(DeviceHasFeature)                             \
  EACH(DeviceRelease)                                \
  EACH(InstanceEnumerateAdapters)                    \
  EACH(InstanceProcessEvents)                        \
  EACH(InstanceRelease)                              \
  EACH(PipelineLayoutRelease)                        \
  EACH(QuerySetRelease)                              \
  EACH(QueueGetTimestampPeriod)                      \
  EACH(QueueOnSubmittedWorkDone)                     \
  EACH(QueueRelease)                                 \
  EACH(QueueSubmit)                                  \
  EACH(QueueWriteBuffer)                             \
  EACH(ShaderModuleRelease)

struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member
#define QUIRE_DECLARE(name) std::add_pointer_t<decltype(wgpu##name)> name = nullptr;
  QUIRE_WGPU_FUNCTIONS(QUIRE_DECLARE)
#undef QUIRE_DECLARE
};

/// Gives why it cannot be loaded, or else nothing. Only the first call tries.
const std::string& load_library();

/// They are null if loading failed.
const Functions& api();

}  // namespace quire::backend::wgpu
