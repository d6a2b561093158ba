// The backend on wgpu-native.
//
// wgpu-native aborts the process on a submit that is invalid or follows a loss, and on a blocking
// poll during one. So errors are looked for after every call, nothing is submitted after one, and
// waiting uses only wgpuInstanceProcessEvents. Its callbacks do no more than take note.

#include <algorithm>
#include <chrono>
#include <list>

#include "backend/native/drivers.hpp"
#include "backend/native/host.hpp"
#include "backend/wgpu/adapters.hpp"
#include "backend/wgpu/compiler.hpp"
#include "support/host_memory.hpp"

namespace quire::backend::wgpu {

namespace {

struct WgpuBuffer : Buffer {
  WgpuBuffer(u64 bytes, WGPUBuffer raw) : Buffer(bytes), handle(raw) {}
  // A release alone would leave the memory to any bind group that still mentions it.
  ~WgpuBuffer() override { api().BufferDestroy(handle.get()); }
  WgpuBuffer(const WgpuBuffer&) = delete;
  WgpuBuffer& operator=(const WgpuBuffer&) = delete;

  BufferHandle handle;
  std::byte* mapped = nullptr;
  bool for_reading = false;
};

struct WgpuBindGroup : BindGroup {
  std::shared_ptr<WgpuPipeline> pipeline;
  BindGroupHandle handle;
};

WgpuBuffer& wrapped(Buffer& buffer) { return static_cast<WgpuBuffer&>(buffer); }
WGPUBuffer raw(Buffer* buffer) { return wrapped(*buffer).handle.get(); }

/// Records commands, keeping one compute pass open across dispatches.
class Encoder {
 public:
  Encoder(WGPUDevice device, WGPUQuerySet clock)
      : encoder_(api().DeviceCreateCommandEncoder(device, nullptr)), clock_(clock) {}

  void operator()(const Copy& copy) {
    api().CommandEncoderCopyBufferToBuffer(outside_pass(), raw(copy.from.buffer), copy.from.offset,
                                           raw(copy.to), copy.to_offset, copy.from.bytes);
  }

  void operator()(const Clear& clear) {
    api().CommandEncoderClearBuffer(outside_pass(), raw(clear.slice.buffer), clear.slice.offset,
                                    clear.slice.bytes);
  }

  void operator()(const Dispatch& dispatch) {
    const auto& group = static_cast<const WgpuBindGroup&>(*dispatch.group);
    if (!pass_) pass_.reset(api().CommandEncoderBeginComputePass(encoder_.get(), nullptr));
    if (pipeline_ != group.pipeline.get()) {
      pipeline_ = group.pipeline.get();
      api().ComputePassEncoderSetPipeline(pass_.get(), pipeline_->handle.get());
    }
    api().ComputePassEncoderSetBindGroup(pass_.get(), 0, group.handle.get(),
                                         dispatch.immediate_count,
                                         dispatch.immediate_offsets.data());
    if (dispatch.indirect.buffer != nullptr) {
      api().ComputePassEncoderDispatchWorkgroupsIndirect(pass_.get(), raw(dispatch.indirect.buffer),
                                                         dispatch.indirect.offset);
    } else {
      const auto [x, y, z] = dispatch.blocks;
      api().ComputePassEncoderDispatchWorkgroups(pass_.get(), x, y, z);
    }
  }

  void operator()(const Timestamp& timestamp) {
    const WGPUComputePassTimestampWrites writes{clock_, WGPU_QUERY_SET_INDEX_UNDEFINED,
                                                timestamp.result != nullptr ? 1U : 0U};
    WGPUComputePassDescriptor descriptor{};
    descriptor.timestampWrites = &writes;
    pass_.reset(api().CommandEncoderBeginComputePass(outside_pass(), &descriptor));
    if (timestamp.result == nullptr) {
      outside_pass();
    } else {
      api().CommandEncoderResolveQuerySet(outside_pass(), clock_, 0, 2, raw(timestamp.result), 0);
    }
  }

  CommandBufferHandle finish() {
    return CommandBufferHandle(api().CommandEncoderFinish(outside_pass(), nullptr));
  }

 private:
  WGPUCommandEncoder outside_pass() {
    if (pass_) api().ComputePassEncoderEnd(pass_.get());
    pass_.reset();
    pipeline_ = nullptr;
    return encoder_.get();
  }

  CommandEncoderHandle encoder_;
  WGPUQuerySet clock_;
  ComputePassEncoderHandle pass_;
  const WgpuPipeline* pipeline_ = nullptr;
};

class WgpuBackend final : public Backend {
 public:
  explicit WgpuBackend(FoundAdapter adapter) : adapter_(std::move(adapter)) {
    WGPUDeviceDescriptor descriptor{};
    descriptor.requiredFeatureCount = adapter_.features.size();
    descriptor.requiredFeatures = adapter_.features.data();
    descriptor.requiredLimits = &adapter_.limits;
    const auto note = [](const WGPUDevice*, auto, WGPUStringView message, void* inbox, void*) {
      std::string& error = static_cast<Inbox*>(inbox)->error;
      if (error.empty()) error = string_of(message);
    };
    descriptor.uncapturedErrorCallbackInfo = {nullptr, note, inbox_.get(), nullptr};
    descriptor.deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, note,
                                         inbox_.get(), nullptr};
    const auto opened = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message,
                           void* self, void*) {
      static_cast<WgpuBackend*>(self)->device_.reset(device);
      if (device == nullptr) static_cast<WgpuBackend*>(self)->inbox_->error = string_of(message);
    };
    api().AdapterRequestDevice(adapter_.adapter.get(), &descriptor,
                               {nullptr, WGPUCallbackMode_AllowSpontaneous, opened, this, nullptr});
    if (!device_)
      fail("'{}' could not be opened: {}", adapter_.description.adapter.name, inbox_->error);

    adapter_.description.memory_bytes = usable_memory_bytes(adapter_);
    queue_.reset(api().DeviceGetQueue(device_.get()));
    if (api().DeviceHasFeature(device_.get(), WGPUFeatureName_TimestampQuery) != 0) {
      const WGPUQuerySetDescriptor clock{nullptr, {}, WGPUQueryType_Timestamp, 2};
      clock_.reset(api().DeviceCreateQuerySet(device_.get(), &clock));
      adapter_.description.seconds_per_tick = 1e-9 * api().QueueGetTimestampPeriod(queue_.get());
    }
  }

  WgpuBackend(const WgpuBackend&) = delete;
  WgpuBackend& operator=(const WgpuBackend&) = delete;

  ~WgpuBackend() override {
    if (!failed_) return;
    // Releasing a lost device aborts, and releasing a busy one waits for it.
    std::ignore = queue_.release();
    std::ignore = device_.release();
    std::ignore = inbox_.release();
  }

  [[nodiscard]] const Description& description() const override { return adapter_.description; }
  void on_failure(Callback<std::string> handler) override { on_failure_ = std::move(handler); }
  void abandon() override { failed_ = true; }

  void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    if (failed_) return;
    auto buffer = create_buffer(bytes, usage);
    // It arrives as a validation error, so only its text tells.
    if (inbox_->error.find("Not enough memory left") != std::string::npos) {
      inbox_->error.clear();
      return done(nullptr);
    }
    if (!healthy()) return;
    if (usage == Usage::upload) take_mapping(*buffer, bytes);
    done(std::move(buffer));
  }

  void compile(const Shader& shader, Callback<Compiled> done) override {
    if (failed_) return;
    Compiled compiled{build_pipeline(device_.get(), shader, inbox_->error)};
    compiled.report = std::exchange(inbox_->error, {});
    if (compiled.pipeline || still_there()) done(std::move(compiled));
  }

  std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                  std::span<const Region> regions) override {
    auto group = std::make_shared<WgpuBindGroup>();
    if (failed_) return group;
    group->pipeline = std::static_pointer_cast<WgpuPipeline>(pipeline);
    std::vector<WGPUBindGroupEntry> entries(regions.size());
    for (u32 i = 0; i < entries.size(); ++i) {
      const Slice& slice = regions[i].front();
      entries[i] = {nullptr, i, raw(slice.buffer), slice.offset, slice.bytes, nullptr, nullptr};
    }
    const WGPUBindGroupDescriptor descriptor{
        nullptr, {}, group->pipeline->layout.get(), entries.size(), entries.data()};
    group->handle.reset(api().DeviceCreateBindGroup(device_.get(), &descriptor));
    healthy();
    return group;
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    if (healthy())
      api().QueueWriteBuffer(queue_.get(), raw(&buffer), 0, bytes.data(), bytes.size());
  }

  void submit(std::span<const Command> commands, Callback<> finished) override {
    if (!healthy()) return;
    Encoder encoder(device_.get(), clock_.get());
    for (const Command& command : commands) std::visit(encoder, command);
    const CommandBufferHandle encoded = encoder.finish();
    if (!healthy()) return;
    WGPUCommandBuffer buffer = encoded.get();
    api().QueueSubmit(queue_.get(), 1, &buffer);
    const auto note = [](WGPUQueueWorkDoneStatus status, void* pending, void*) {
      static_cast<Pending*>(pending)->succeeded = status == WGPUQueueWorkDoneStatus_Success;
    };
    api().QueueOnSubmittedWorkDone(queue_.get(), {nullptr, WGPUCallbackMode_AllowProcessEvents,
                                                  note, expect(std::move(finished)), nullptr});
  }

  void map(Buffer& staging, u64 bytes, Callback<> mapped) override {
    if (!healthy()) return;
    WgpuBuffer& buffer = wrapped(staging);
    const auto note = [](WGPUMapAsyncStatus status, WGPUStringView, void* pending, void*) {
      static_cast<Pending*>(pending)->succeeded = status == WGPUMapAsyncStatus_Success;
    };
    Pending* pending = expect([&buffer, bytes, mapped = std::move(mapped)] {
      take_mapping(buffer, bytes);
      mapped();
    });
    api().BufferMapAsync(buffer.handle.get(),
                         buffer.for_reading ? WGPUMapMode_Read : WGPUMapMode_Write, 0, bytes,
                         {nullptr, WGPUCallbackMode_AllowProcessEvents, note, pending, nullptr});
  }

  void unmap(Buffer& staging) override {
    if (!failed_) api().BufferUnmap(raw(&staging));
  }

  bool fill(Buffer& mapped, u64 offset, const HostArray& from) override {
    if (!failed_)
      native::copy_in_parallel(wrapped(mapped).mapped + offset, bytes_of(from).data(), from.bytes);
    return true;
  }

  bool drain(Buffer& mapped, u64 offset, const HostArray& into) override {
    if (!failed_)
      native::copy_in_parallel(bytes_of(into).data(), wrapped(mapped).mapped + offset, into.bytes);
    return true;
  }

  bool zero(const HostArray& memory) override {
    std::ranges::fill(bytes_of(memory), std::byte{});
    return true;
  }

  void poll() override {
    if (!healthy()) return;
    api().InstanceProcessEvents(adapter_.instance.get());
    // A callback may poll again, so the search starts afresh after each. It may also submit, so the
    // rounds are counted, or a fast device would keep this going for the whole of a long job.
    std::list<Pending>& pending = inbox_->pending;
    for (std::size_t rounds = pending.size(); rounds > 0 && healthy(); --rounds) {
      const auto next =
          std::ranges::find_if(pending, [](const Pending& p) { return p.succeeded.has_value(); });
      if (next == pending.end()) break;
      const Pending over = std::move(*next);
      pending.erase(next);
      if (over.succeeded == true) {
        over.callback();
      } else {
        inbox_->error = "its work did not complete";
      }
    }
    // A loss calls nothing back. It shows only when the device is next asked for something.
    const auto now = std::chrono::steady_clock::now();
    if (now - last_probe_ > std::chrono::milliseconds(250)) {
      last_probe_ = now;
      still_there();
    }
  }

 private:
  struct Pending {
    Callback<> callback;
    std::optional<bool> succeeded;
  };

  /// All that wgpu's callbacks touch.
  struct Inbox {
    std::string error;
    std::list<Pending> pending;
  };

  Pending* expect(Callback<> callback) {
    return &inbox_->pending.emplace_back(Pending{std::move(callback), {}});
  }

  static void take_mapping(WgpuBuffer& buffer, u64 bytes) {
    buffer.mapped =
        static_cast<std::byte*>(api().BufferGetMappedRange(buffer.handle.get(), 0, bytes));
  }

  std::shared_ptr<WgpuBuffer> create_buffer(u64 bytes, Usage usage) {
    const WGPUBufferUsage page = WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform |
                                 WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    const std::array usages{page, page | WGPUBufferUsage_Indirect | WGPUBufferUsage_QueryResolve,
                            WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc,
                            WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, page};
    const WGPUBufferDescriptor descriptor{nullptr,
                                          {},
                                          usages[static_cast<std::size_t>(usage)],
                                          bytes,
                                          usage == Usage::upload ? 1U : 0U};
    auto buffer =
        std::make_shared<WgpuBuffer>(bytes, api().DeviceCreateBuffer(device_.get(), &descriptor));
    buffer->for_reading = usage == Usage::download;
    return buffer;
  }

  bool still_there() {
    if (!healthy()) return false;
    create_buffer(4, Usage::download);
    if (inbox_->error.find("lost") == std::string::npos) inbox_->error.clear();
    return healthy();
  }

  /// Any error that the call in hand did not expect and clear is the end of the device.
  bool healthy() {
    if (!failed_ && !inbox_->error.empty()) {
      failed_ = true;
      on_failure_(inbox_->error);
    }
    return !failed_;
  }

  std::unique_ptr<Inbox> inbox_ = std::make_unique<Inbox>();
  FoundAdapter adapter_;
  DeviceHandle device_;
  QueueHandle queue_;
  QuerySetHandle clock_;
  Callback<std::string> on_failure_;
  bool failed_ = false;
  std::chrono::steady_clock::time_point last_probe_ = std::chrono::steady_clock::now();
};

}  // namespace

native::Candidates find_adapters() {
  if (const std::string& reason = load_library(); !reason.empty()) return {.reason = reason};
  native::Candidates found;
  for (const FoundAdapter& adapter : enumerate_adapters()) {
    found.all.push_back({adapter.description.adapter,
                         [adapter] { return std::make_shared<WgpuBackend>(adapter); }});
  }
  if (found.all.empty()) {
    found.reason =
        "no Vulkan driver was found; install your GPU's, or Mesa's lavapipe to run on the CPU";
  }
  return found;
}

}  // namespace quire::backend::wgpu
