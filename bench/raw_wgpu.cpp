#include "raw_wgpu.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace raw {

namespace {

WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace

Gpu::Gpu(const std::string& adapter_name) {
  WGPUInstanceExtras extras{};
  extras.chain.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras);
  extras.backends = WGPUInstanceBackend_Primary;
  const WGPUInstanceDescriptor options{&extras.chain, {}};
  WGPUInstance instance = wgpuCreateInstance(&options);
  releases_.emplace_back([=] { wgpuInstanceRelease(instance); });
  std::vector<WGPUAdapter> adapters(wgpuInstanceEnumerateAdapters(instance, nullptr, nullptr));
  wgpuInstanceEnumerateAdapters(instance, nullptr, adapters.data());
  for (WGPUAdapter adapter : adapters) {
    releases_.emplace_back([=] { wgpuAdapterRelease(adapter); });
    WGPUAdapterInfo info{};
    wgpuAdapterGetInfo(adapter, &info);
    const bool wanted = std::string_view(info.device.data, info.device.length) == adapter_name;
    wgpuAdapterInfoFreeMembers(info);
    if (!wanted || device_ != nullptr) continue;

    WGPULimits limits{};
    wgpuAdapterGetLimits(adapter, &limits);
    WGPUDeviceDescriptor descriptor{};
    descriptor.requiredLimits = &limits;
    descriptor.uncapturedErrorCallbackInfo.callback = [](const WGPUDevice*, WGPUErrorType,
                                                         WGPUStringView text, void*, void*) {
      std::fprintf(stderr, "raw wgpu-native: %.*s\n", static_cast<int>(text.length), text.data);
      std::abort();
    };
    const auto keep = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView, void* self,
                         void*) { static_cast<Gpu*>(self)->device_ = device; };
    wgpuAdapterRequestDevice(adapter, &descriptor,
                             {nullptr, WGPUCallbackMode_AllowSpontaneous, keep, this, nullptr});
  }
  queue_ = wgpuDeviceGetQueue(device_);
  releases_.emplace_back([this] {
    wgpuQueueRelease(queue_);
    wgpuDeviceRelease(device_);
  });
}

Gpu::~Gpu() {
  for (; !releases_.empty(); releases_.pop_back()) releases_.back()();
}

WGPUBuffer Gpu::buffer(std::uint64_t bytes) {
  const WGPUBufferDescriptor descriptor{
      nullptr,
      {},
      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst,
      bytes,
      0};
  WGPUBuffer made = wgpuDeviceCreateBuffer(device_, &descriptor);
  releases_.emplace_back([=] { wgpuBufferRelease(made); });
  return made;
}

void Gpu::write(WGPUBuffer buffer, std::uint64_t offset, std::span<const std::byte> bytes) {
  wgpuQueueWriteBuffer(queue_, buffer, offset, bytes.data(), bytes.size());
}

void Gpu::read(WGPUBuffer buffer, std::span<std::byte> into) {
  const WGPUBufferDescriptor descriptor{
      nullptr, {}, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, into.size(), 0};
  WGPUBuffer staging = wgpuDeviceCreateBuffer(device_, &descriptor);
  submit([&](WGPUCommandEncoder encoder) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, into.size());
  });
  const auto ignore = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
  wgpuBufferMapAsync(staging, WGPUMapMode_Read, 0, into.size(),
                     {nullptr, WGPUCallbackMode_AllowSpontaneous, ignore, nullptr, nullptr});
  wgpuDevicePoll(device_, 1, nullptr);
  std::memcpy(into.data(), wgpuBufferGetConstMappedRange(staging, 0, into.size()), into.size());
  wgpuBufferRelease(staging);
}

Job Gpu::job(std::string_view source, std::string_view entry,
             const std::vector<WGPUBuffer>& buffers) {
  WGPUShaderSourceWGSL code{{nullptr, WGPUSType_ShaderSourceWGSL}, view_of(source)};
  const WGPUShaderModuleDescriptor module_descriptor{&code.chain, {}};
  WGPUShaderModule module = wgpuDeviceCreateShaderModule(device_, &module_descriptor);
  const WGPUComputePipelineDescriptor descriptor{
      nullptr, {}, nullptr, {nullptr, module, view_of(entry), 0, nullptr}};
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device_, &descriptor);
  WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  std::vector<WGPUBindGroupEntry> entries(buffers.size());
  for (std::uint32_t i = 0; i < entries.size(); ++i)
    entries[i] = {nullptr, i, buffers[i], 0, WGPU_WHOLE_SIZE, nullptr, nullptr};
  const WGPUBindGroupDescriptor group_descriptor{
      nullptr, {}, layout, entries.size(), entries.data()};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(device_, &group_descriptor);
  wgpuBindGroupLayoutRelease(layout);
  wgpuShaderModuleRelease(module);
  releases_.emplace_back([=] {
    wgpuBindGroupRelease(group);
    wgpuComputePipelineRelease(pipeline);
  });
  return {pipeline, group};
}

void Gpu::dispatch(const Job& job, std::array<std::uint32_t, 3> groups) {
  submit([&](WGPUCommandEncoder encoder) {
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(pass, job.pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, job.group, 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass, groups[0], groups[1], groups[2]);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
  });
}

void Gpu::wait() {
  wgpuQueueSubmit(queue_, 0, nullptr);
  wgpuDevicePoll(device_, 1, nullptr);
}

void Gpu::submit(const std::function<void(WGPUCommandEncoder)>& record) {
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device_, nullptr);
  record(encoder);
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
  wgpuQueueSubmit(queue_, 1, &commands);
  wgpuCommandBufferRelease(commands);
  wgpuCommandEncoderRelease(encoder);
}

}  // namespace raw
