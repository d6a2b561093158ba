#include "raw_wgpu.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

namespace raw {

namespace {

WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

/// All of a texture, as a copy names it.
struct Whole {
  explicit Whole(WGPUTexture texture)
      : place{texture, 0, {}, WGPUTextureAspect_All},
        size{wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), 1},
        rows{0, 4 * size.width, size.height} {}

  WGPUTexelCopyTextureInfo place;
  WGPUExtent3D size;
  WGPUTexelCopyBufferLayout rows;
};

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
  if (device_ == nullptr) throw std::runtime_error("raw wgpu-native cannot open " + adapter_name);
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
  read_back(into, [&](WGPUCommandEncoder encoder, WGPUBuffer staging) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, into.size());
  });
}

WGPUTexture Gpu::texture(std::uint32_t width, std::uint32_t height, WGPUTextureUsage usage) {
  const WGPUTextureDescriptor descriptor{.usage = usage,
                                         .dimension = WGPUTextureDimension_2D,
                                         .size = {width, height, 1},
                                         .format = WGPUTextureFormat_RGBA8Unorm,
                                         .mipLevelCount = 1,
                                         .sampleCount = 1};
  WGPUTexture made = wgpuDeviceCreateTexture(device_, &descriptor);
  releases_.emplace_back([=] { wgpuTextureRelease(made); });
  return made;
}

void Gpu::write(WGPUTexture texture, std::span<const std::byte> texels) {
  const Whole whole(texture);
  wgpuQueueWriteTexture(queue_, &whole.place, texels.data(), texels.size(), &whole.rows,
                        &whole.size);
}

void Gpu::read(WGPUTexture texture, std::span<std::byte> into) {
  read_back(into, [whole = Whole(texture)](WGPUCommandEncoder encoder, WGPUBuffer staging) {
    const WGPUTexelCopyBufferInfo target{whole.rows, staging};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &whole.place, &target, &whole.size);
  });
}

void Gpu::read_back(std::span<std::byte> into,
                    const std::function<void(WGPUCommandEncoder, WGPUBuffer)>& copy) {
  const WGPUBufferDescriptor descriptor{
      nullptr, {}, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, into.size(), 0};
  WGPUBuffer staging = wgpuDeviceCreateBuffer(device_, &descriptor);
  submit([&](WGPUCommandEncoder encoder) { copy(encoder, staging); });
  const auto ignore = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {};
  wgpuBufferMapAsync(staging, WGPUMapMode_Read, 0, into.size(),
                     {nullptr, WGPUCallbackMode_AllowSpontaneous, ignore, nullptr, nullptr});
  wgpuDevicePoll(device_, 1, nullptr);
  std::memcpy(into.data(), wgpuBufferGetConstMappedRange(staging, 0, into.size()), into.size());
  wgpuBufferRelease(staging);
}

Job Gpu::job(std::string_view source, std::string_view entry,
             const std::vector<WGPUBuffer>& buffers, const std::vector<WGPUTexture>& textures) {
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
  for (WGPUTexture texture : textures) {
    WGPUTextureView view = wgpuTextureCreateView(texture, nullptr);
    releases_.emplace_back([=] { wgpuTextureViewRelease(view); });
    entries.push_back({.binding = static_cast<std::uint32_t>(entries.size()), .textureView = view});
  }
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
