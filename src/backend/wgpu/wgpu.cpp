// The backend on wgpu-native.
//
// wgpu-native aborts the process on a submit that is invalid or follows a loss, and on a blocking
// poll during one. So errors are looked for after every call, nothing is submitted after one, and
// waiting uses only wgpuInstanceProcessEvents. Its callbacks do no more than take note.
//
// An own device reports errors to a callback. A shared one has the application's errors too, so
// there each of quire's calls is in an error scope.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <list>
#include <map>

#include "backend/native/background.hpp"
#include "backend/native/host.hpp"
#include "backend/wgpu/adapters.hpp"
#include "backend/wgpu/compiler.hpp"
#include "backend/wgpu/encoder.hpp"
#include "backend/wgpu/sharing.hpp"
#include "backend/wgpu/textures.hpp"
#include "support/host_memory.hpp"
#include "support/process.hpp"

namespace quire::backend::wgpu {

namespace {

/// Where this thread's first error goes. wgpu reports one during the call that fails.
thread_local std::string* error_here = nullptr;

void note_error(WGPUStringView message) {
  if (error_here == nullptr) {
    std::fprintf(stderr, "quire: WebGPU reports: %s\n", string_of(message).c_str());
  } else if (error_here->empty()) {
    *error_here = string_of(message);
  }
}

Handle<WGPUDevice> request_device(const FoundAdapter& adapter) {
  const auto note = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void*, void*) {
    note_error(message);
  };
  // Without a callback for it, a loss would abort.
  const auto note_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void*,
                            void*) {
    if (error_here != nullptr) note_error(message);
  };
  const WGPUDeviceDescriptor descriptor{
      .requiredFeatureCount = adapter.features.size(),
      .requiredFeatures = adapter.features.data(),
      .requiredLimits = &adapter.limits,
      .deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, note_loss},
      .uncapturedErrorCallbackInfo = {nullptr, note}};
  WGPUDevice device = nullptr;
  std::string reason;
  const auto opened = [](WGPURequestDeviceStatus, WGPUDevice made, WGPUStringView message,
                         void* result, void* text) {
    *static_cast<WGPUDevice*>(result) = made;
    if (made == nullptr) *static_cast<std::string*>(text) = string_of(message);
  };
  adapter.api->AdapterRequestDevice(
      adapter.adapter.get(), &descriptor,
      {nullptr, WGPUCallbackMode_AllowSpontaneous, opened, static_cast<void*>(&device), &reason});
  if (device == nullptr)
    fail("'{}' could not be opened: {}", adapter.description.adapter.name, reason);
  return adapter.api->own(device);
}

/// Gives the first error that `calls` cause.
std::string error_in(const Functions& api, WGPUDevice shared, const std::function<void()>& calls) {
  std::string error;
  std::string* const outer = std::exchange(error_here, &error);
  constexpr std::array filters{WGPUErrorFilter_Validation, WGPUErrorFilter_OutOfMemory};
  const std::span scopes(filters.data(), shared != nullptr ? filters.size() : 0);
  for (const WGPUErrorFilter filter : scopes) api.DevicePushErrorScope(shared, filter);
  calls();
  const auto note = [](WGPUPopErrorScopeStatus, WGPUErrorType type, WGPUStringView message, void*,
                       void*) {
    if (type != WGPUErrorType_NoError) note_error(message);
  };
  for (std::size_t i = 0; i < scopes.size(); ++i)
    api.DevicePopErrorScope(shared, {nullptr, WGPUCallbackMode_AllowSpontaneous, note});
  error_here = outer;
  return error;
}

class WgpuBackend final : public Backend {
 public:
  WgpuBackend(FoundAdapter adapter, Handle<WGPUDevice> device, bool is_shared)
      : api_(*adapter.api),
        adapter_(std::move(adapter)),
        device_(std::move(device)),
        is_shared_(is_shared) {
    adapter_.description.memory_bytes = usable_memory_bytes(adapter_);
    queue_ = api_.own(api_.DeviceGetQueue(device_.get()));
    if (api_.DeviceHasFeature(device_.get(), WGPUFeatureName_TimestampQuery) != 0) {
      const WGPUQuerySetDescriptor clock{nullptr, {}, WGPUQueryType_Timestamp, 2};
      clock_ = api_.own(api_.DeviceCreateQuerySet(device_.get(), &clock));
      adapter_.description.seconds_per_tick = 1e-9 * api_.QueueGetTimestampPeriod(queue_.get());
    }
  }

  WgpuBackend(const WgpuBackend&) = delete;
  WgpuBackend& operator=(const WgpuBackend&) = delete;

  ~WgpuBackend() override {
    // Releasing a lost device aborts, and releasing a busy one waits for it.
    if (failed_) {
      std::ignore = queue_.release();
      std::ignore = device_.release();
    }
    // The device then goes on, and may yet call back.
    if ((failed_ || is_shared_) && !pending_->empty()) leak(pending_);
  }

  [[nodiscard]] const Description& description() const override { return adapter_.description; }
  void on_failure(Callback<std::string> handler) override { on_failure_ = std::move(handler); }
  void abandon() override {
    failed_ = true;
    compilers_.abandon();
  }

  [[nodiscard]] std::optional<SharedDevice> shared() const {
    if (!is_shared_) return std::nullopt;
    return SharedDevice{api_, {adapter_.instance.get(), adapter_.adapter.get(), device_.get()}};
  }

  void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    if (failed_) return;
    std::shared_ptr<WgpuBuffer> buffer;
    const std::string error = error_of([&] { buffer = create_buffer(bytes, usage); });
    // It arrives as a validation error, so only its text tells.
    if (error.find("Not enough memory left") != std::string::npos) return done(nullptr);
    if (!survives(error)) return;
    if (usage == Usage::upload) take_mapping(*buffer, bytes);
    done(std::move(buffer));
  }

  void allocate(const TextureShape& shape, Callback<std::shared_ptr<Texture>> done) override {
    if (failed_) return;
    const Uses uses = description().capabilities.textures.uses[index_of(*shape.format)];
    const WGPUTextureDescriptor descriptor = descriptor_of(shape, uses);
    Handle<WGPUTexture> made;
    if (error_of([&] {
          made = api_.own(api_.DeviceCreateTexture(device_.get(), &descriptor));
        }).empty())
      return done(std::make_shared<WgpuTexture>(shape, uses, std::move(made), api_.TextureDestroy));
    if (still_there()) done(nullptr);
  }

  void compile(const Shader& shader, Callback<Compiled> done) override {
    if (failed_) return;
    const auto compiled = std::make_shared<Compiled>();
    compilers_.start(
        [compiled, shader, &api = api_, device = device_.get(), scoped = scoped_device()] {
          compiled->report = error_in(
              api, scoped, [&] { compiled->pipeline = build_pipeline(api, device, shader); });
          if (!compiled->report.empty()) compiled->pipeline = nullptr;
        },
        [this, compiled, done = std::move(done)] {
          if (compiled->pipeline ? !failed_ : still_there()) done(std::move(*compiled));
        });
    // Scopes belong to the device, so no other thread may use it meanwhile.
    if (is_shared_) compilers_.finish();
  }

  std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                  std::span<const Region> regions,
                                  std::span<const BoundHandle> handles) override {
    auto group = std::make_shared<WgpuBindGroup>();
    group->pipeline = std::static_pointer_cast<WgpuPipeline>(pipeline);
    attempt([&] { fill_group(group, regions, handles); });
    return group;
  }

  std::shared_ptr<Buffer> wrap(const sharing::ForeignBuffer& foreign) override {
    auto* const raw = from_handle<WGPUBuffer>(foreign.handle);
    api_.BufferAddRef(raw);
    return std::make_shared<WgpuBuffer>(foreign.bytes, api_.own(raw), nullptr);
  }

  std::shared_ptr<Texture> wrap(const sharing::ForeignTexture& foreign) override {
    auto* const raw = from_handle<WGPUTexture>(foreign.handle);
    api_.TextureAddRef(raw);
    return std::make_shared<WgpuTexture>(foreign.shape, foreign.uses, api_.own(raw), nullptr);
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    attempt([&] {
      api_.QueueWriteBuffer(queue_.get(), wrapped(buffer).raw(), 0, bytes.data(), bytes.size());
    });
  }

  void submit(std::span<const Command> commands, Callback<> finished) override {
    Handle<WGPUCommandBuffer> encoded;
    if (!attempt([&] { encoded = encode(api_, device_.get(), clock_.get(), commands); })) return;
    WGPUCommandBuffer buffer = encoded.get();
    api_.QueueSubmit(queue_.get(), 1, &buffer);
    const auto note = [](WGPUQueueWorkDoneStatus status, void* pending, void*) {
      static_cast<Pending*>(pending)->succeeded = status == WGPUQueueWorkDoneStatus_Success;
    };
    api_.QueueOnSubmittedWorkDone(queue_.get(), {nullptr, WGPUCallbackMode_AllowProcessEvents, note,
                                                 expect(std::move(finished)), nullptr});
  }

  void map(Buffer& staging, u64 bytes, Callback<> mapped) override {
    if (failed_) return;
    WgpuBuffer& buffer = wrapped(staging);
    const auto note = [](WGPUMapAsyncStatus status, WGPUStringView, void* pending, void*) {
      static_cast<Pending*>(pending)->succeeded = status == WGPUMapAsyncStatus_Success;
    };
    Pending* pending = expect([this, &buffer, bytes, mapped = std::move(mapped)] {
      if (!has_mappings()) return;
      take_mapping(buffer, bytes);
      mapped();
    });
    attempt([&] {
      api_.BufferMapAsync(buffer.raw(), buffer.for_reading ? WGPUMapMode_Read : WGPUMapMode_Write,
                          0, bytes,
                          {nullptr, WGPUCallbackMode_AllowProcessEvents, note, pending, nullptr});
    });
  }

  void unmap(Buffer& staging) override {
    attempt([&] { api_.BufferUnmap(wrapped(staging).raw()); });
  }

  bool fill(Buffer& mapped, u64 offset, const HostArray& from) override {
    if (has_mappings())
      native::copy_in_parallel(wrapped(mapped).mapped + offset, bytes_of(from).data(), from.bytes);
    return true;
  }

  bool drain(Buffer& mapped, u64 offset, const HostArray& into) override {
    if (has_mappings())
      native::copy_in_parallel(bytes_of(into).data(), wrapped(mapped).mapped + offset, into.bytes);
    return true;
  }

  bool zero(const HostArray& memory) override {
    std::ranges::fill(bytes_of(memory), std::byte{});
    return true;
  }

  void poll() override {
    if (failed_) return;
    api_.InstanceProcessEvents(adapter_.instance.get());
    compilers_.poll();
    // A callback may poll again, so the search starts afresh after each. It may also submit, so the
    // rounds are counted, or a fast device would keep this going for the whole of a long job.
    std::list<Pending>& pending = *pending_;
    for (std::size_t rounds = pending.size(); rounds > 0 && !failed_; --rounds) {
      const auto next =
          std::ranges::find_if(pending, [](const Pending& p) { return p.succeeded.has_value(); });
      if (next == pending.end()) break;
      const Pending over = std::move(*next);
      pending.erase(next);
      if (over.succeeded == true) {
        over.callback();
      } else {
        survives("its work did not complete");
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

  Pending* expect(Callback<> callback) {
    return &pending_->emplace_back(Pending{std::move(callback), {}});
  }

  void take_mapping(WgpuBuffer& buffer, u64 bytes) const {
    buffer.mapped = static_cast<std::byte*>(api_.BufferGetMappedRange(buffer.raw(), 0, bytes));
  }

  std::shared_ptr<WgpuBuffer> create_buffer(u64 bytes, Usage usage) {
    const WGPUBufferUsage bound = WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform |
                                  WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    const WGPUBufferUsage drawn =
        WGPUBufferUsage_Vertex | WGPUBufferUsage_Index | WGPUBufferUsage_Indirect;
    const std::array usages{is_shared_ ? bound | drawn : bound,
                            bound | WGPUBufferUsage_Indirect | WGPUBufferUsage_QueryResolve,
                            WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc,
                            WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, bound};
    const WGPUBufferDescriptor descriptor{
        nullptr, view_of(usage == Usage::page ? "quire page" : "quire"),
        usages[static_cast<std::size_t>(usage)], bytes, usage == Usage::upload ? 1U : 0U};
    auto buffer = std::make_shared<WgpuBuffer>(
        bytes, api_.own(api_.DeviceCreateBuffer(device_.get(), &descriptor)), api_.BufferDestroy);
    buffer->for_reading = usage == Usage::download;
    return buffer;
  }

  void fill_group(const std::shared_ptr<WgpuBindGroup>& group, std::span<const Region> regions,
                  std::span<const BoundHandle> handles) {
    std::vector<WGPUBindGroupEntry> entries(regions.size() + handles.size());
    for (u32 i = 0; i < entries.size(); ++i) entries[i].binding = i;
    for (std::size_t i = 0; i < regions.size(); ++i) {
      const Slice& slice = regions[i].front();
      entries[i].buffer = wrapped(*slice.buffer).bound_in(group);
      entries[i].offset = slice.offset;
      entries[i].size = slice.bytes;
    }
    std::vector<Handle<WGPUTextureView>> views;
    for (std::size_t h = 0; h < handles.size(); ++h) {
      WGPUBindGroupEntry& entry = entries[regions.size() + h];
      const HandleType& type = group->pipeline->handles[h].type;
      if (!type.is_texture()) {
        entry.sampler = sampler_for(handles[h].sampling);
        continue;
      }
      const WGPUTextureViewDescriptor view = descriptor_of(handles[h].view, type);
      WGPUTexture texture = wrapped(*handles[h].view.texture).bound_in(group);
      entry.textureView =
          views.emplace_back(api_.own(api_.TextureCreateView(texture, &view))).get();
    }
    const WGPUBindGroupDescriptor descriptor{
        nullptr, {}, group->pipeline->layout.get(), entries.size(), entries.data()};
    group->handle = api_.own(api_.DeviceCreateBindGroup(device_.get(), &descriptor));
  }

  WGPUSampler sampler_for(const Sampling& sampling) {
    Handle<WGPUSampler>& known = samplers_[sampling];
    const WGPUSamplerDescriptor descriptor = descriptor_of(sampling);
    if (!known) known = api_.own(api_.DeviceCreateSampler(device_.get(), &descriptor));
    return known.get();
  }

  [[nodiscard]] WGPUDevice scoped_device() const { return is_shared_ ? device_.get() : nullptr; }
  std::string error_of(const std::function<void()>& calls) const {
    return error_in(api_, scoped_device(), calls);
  }

  /// Any error is the end of the device.
  bool survives(const std::string& error) {
    if (!error.empty() && !std::exchange(failed_, true)) on_failure_(error);
    return !failed_;
  }
  bool attempt(const std::function<void()>& calls) { return !failed_ && survives(error_of(calls)); }

  bool still_there() {
    if (failed_) return false;
    const std::string error = error_of([&] { create_buffer(4, Usage::download); });
    return error.find("lost") == std::string::npos || survives(error);
  }

  /// An application that destroys the device frees the memory of every mapping, and tells nobody.
  bool has_mappings() { return is_shared_ ? still_there() : !failed_; }

  /// All that wgpu's callbacks touch.
  std::shared_ptr<std::list<Pending>> pending_ = std::make_shared<std::list<Pending>>();
  const Functions& api_;
  FoundAdapter adapter_;
  Handle<WGPUDevice> device_;
  bool is_shared_;
  Handle<WGPUQueue> queue_;
  Handle<WGPUQuerySet> clock_;
  std::map<Sampling, Handle<WGPUSampler>> samplers_;
  native::Background compilers_;
  Callback<std::string> on_failure_;
  bool failed_ = false;
  std::chrono::steady_clock::time_point last_probe_ = std::chrono::steady_clock::now();
};

native::Candidates find_adapters_with(const Functions& api, bool is_shared) {
  native::Candidates found{.reason = "there is no driver that it can use"};
  for (const FoundAdapter& adapter : enumerate_adapters(api)) {
    found.all.push_back({adapter.description.adapter, [adapter, is_shared] {
                           return std::make_shared<WgpuBackend>(adapter, request_device(adapter),
                                                                is_shared);
                         }});
  }
  return found;
}

}  // namespace

native::Candidates find_adapters() {
  try {
    return find_adapters_with(own_functions(), false);
  } catch (const Error& error) {
    return {.reason = error.what()};
  }
}

native::Candidates find_adapters_to_lend(const Functions& api) {
  return find_adapters_with(api, true);
}

std::shared_ptr<Backend> adopt(const Functions& api, const webgpu::Handles& handles) {
  api.DeviceAddRef(handles.device);
  return std::make_shared<WgpuBackend>(adapter_of(api, handles), api.own(handles.device), true);
}

std::optional<SharedDevice> shared_device_of(Backend& backend) {
  const auto* own = dynamic_cast<WgpuBackend*>(&backend.innermost());
  return own != nullptr ? own->shared() : std::nullopt;
}

}  // namespace quire::backend::wgpu
