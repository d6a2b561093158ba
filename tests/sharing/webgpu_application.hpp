// An application on wgpu-native, which it links. See application.hpp.
#pragma once

#include <list>

#include <quire/webgpu.hpp>

#include "application.hpp"

namespace quire::test {

namespace api = quire::webgpu;

template <class T>
std::shared_ptr<T> owned(T* object, void (*release)(T*)) {
  return {object, release};
}

class Application {
 public:
  using Span = Page<WGPUBuffer>;
  struct Buffer {
    std::shared_ptr<WGPUBufferImpl> object;

    [[nodiscard]] Span all() const {
      return {object.get(), 0, 0, wgpuBufferGetSize(object.get()) / 4};
    }
  };
  struct Image {
    std::shared_ptr<WGPUTextureImpl> object;

    [[nodiscard]] WGPUTexture raw() const { return object.get(); }
  };

  /// With the default limits, but for `binding_bytes`.
  explicit Application(Features features = Features::fewest, u64 binding_bytes = 0) {
    WGPUInstanceExtras extras{.chain = {nullptr, static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                              .backends = WGPUInstanceBackend_Primary};
    const WGPUInstanceDescriptor instance{.nextInChain = &extras.chain};
    handles_.instance = wgpuCreateInstance(&instance);
    const auto keep = [](auto /*status*/, auto made, WGPUStringView, void* place, void*) {
      *static_cast<decltype(made)*>(place) = made;
    };
    wgpuInstanceRequestAdapter(handles_.instance, nullptr,
                               {nullptr, at_once, keep, static_cast<void*>(&handles_.adapter)});
    if (handles_.adapter == nullptr) throw std::runtime_error("there is no adapter");

    WGPULimits limits{};
    wgpuAdapterGetLimits(handles_.adapter, &limits);
    limits.maxStorageBufferBindingSize = binding_bytes;
    const auto f64 = static_cast<WGPUFeatureName>(WGPUNativeFeature_ShaderF64);
    const auto note = [](const WGPUDevice*, auto /*kind*/, WGPUStringView text, void* list, void*) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(text.data, text.length);
    };
    const WGPUDeviceDescriptor device{
        .requiredFeatureCount = features == Features::with_f64 ? 1U : 0U,
        .requiredFeatures = &f64,
        .requiredLimits = binding_bytes != 0 ? &limits : nullptr,
        .deviceLostCallbackInfo = {nullptr, at_once, note, &errors},
        .uncapturedErrorCallbackInfo = {nullptr, note, &errors}};
    wgpuAdapterRequestDevice(handles_.adapter, &device,
                             {nullptr, at_once, keep, static_cast<void*>(&handles_.device)});
    queue_ = wgpuDeviceGetQueue(handles_.device);
  }

  explicit Application(const api::Handles& lent)
      : handles_(lent), queue_(wgpuDeviceGetQueue(lent.device)) {
    wgpuInstanceAddRef(lent.instance);
    wgpuAdapterAddRef(lent.adapter);
    wgpuDeviceAddRef(lent.device);
  }

  Application(const Application&) = delete;
  Application& operator=(const Application&) = delete;
  ~Application() {
    if (is_lost_) std::erase(errors, "Device lost");
    EXPECT_THAT(errors, testing::IsEmpty());
    buffers_.clear();
    images_.clear();
    wgpuQueueRelease(queue_);
    wgpuDeviceRelease(handles_.device);
    wgpuAdapterRelease(handles_.adapter);
    wgpuInstanceRelease(handles_.instance);
  }

  [[nodiscard]] const api::Handles& handles() const { return handles_; }
  [[nodiscard]] Device adopt(const DeviceOptions& options = {}) const {
    return api::adopt(handles_, options);
  }
  [[nodiscard]] WGPUQueue queue() const { return queue_; }
  void lose() {
    wgpuDevicePoll(handles_.device, 1, nullptr);
    wgpuDeviceDestroy(handles_.device);
    // Which frees every buffer, mapped or not.
    wgpuInstanceProcessEvents(handles_.instance);
    is_lost_ = true;
  }

  Buffer& buffer(const Words& words, Uses uses = use::all) {
    WGPUBufferDescriptor wanted{
        .usage = WGPUBufferUsage_Vertex, .size = 4 * words.size(), .mappedAtCreation = 1};
    if ((uses & use::copy_from) != 0) wanted.usage |= WGPUBufferUsage_CopySrc;
    if ((uses & use::copy_to) != 0) wanted.usage |= WGPUBufferUsage_CopyDst;
    if ((uses & use::storage) != 0) wanted.usage |= WGPUBufferUsage_Storage;
    if ((uses & use::uniform) != 0) wanted.usage |= WGPUBufferUsage_Uniform;
    WGPUBuffer made = wgpuDeviceCreateBuffer(handles_.device, &wanted);
    if (!words.empty())
      std::ranges::copy(words, static_cast<u32*>(wgpuBufferGetMappedRange(made, 0, wanted.size)));
    wgpuBufferUnmap(made);
    return buffers_.emplace_back(Buffer{owned(made, wgpuBufferRelease)});
  }
  static void destroy(Buffer& buffer) { wgpuBufferDestroy(buffer.object.get()); }

  Image& target(Target kind, Uses uses) {
    constexpr std::array formats{WGPUTextureFormat_R32Uint, WGPUTextureFormat_R8Uint,
                                 WGPUTextureFormat_Depth24Plus};
    WGPUTextureDescriptor wanted{.usage = WGPUTextureUsage_RenderAttachment,
                                 .dimension = WGPUTextureDimension_2D,
                                 .size = {width, height, 1},
                                 .format = formats.at(static_cast<std::size_t>(kind)),
                                 .mipLevelCount = 1,
                                 .sampleCount = kind == Target::multisampled ? 4U : 1U};
    if ((uses & use::copy_from) != 0) wanted.usage |= WGPUTextureUsage_CopySrc;
    if ((uses & use::copy_to) != 0) wanted.usage |= WGPUTextureUsage_CopyDst;
    if ((uses & use::sampled) != 0) wanted.usage |= WGPUTextureUsage_TextureBinding;
    if ((uses & use::storage) != 0) wanted.usage |= WGPUTextureUsage_StorageBinding;
    Image& made = images_.emplace_back(
        Image{owned(wgpuDeviceCreateTexture(handles_.device, &wanted), wgpuTextureRelease)});
    render(made, [](WGPURenderPassEncoder) {});
    return made;
  }

  static Array<u32> wrap(const Device& gpu, const Buffer& buffer) {
    return wrap(gpu, buffer.all());
  }
  static AnyArray wrap(const Device& gpu, const Buffer& buffer, Element element) {
    return api::wrap(gpu, buffer.object.get(), element);
  }
  static Array<u32> wrap(const Device& gpu, const Span& page) {
    return api::wrap<u32>(gpu, page.buffer);
  }
  static Texture wrap(const Device& gpu, const Image& image) { return api::wrap(gpu, image.raw()); }
  static WGPUTexture raw(const Texture& texture) { return api::texture(texture); }

  Words read(const Span& page) {
    return fetch(page.count, [&](WGPUCommandEncoder encoder, WGPUBuffer into) {
      wgpuCommandEncoderCopyBufferToBuffer(encoder, page.buffer, page.offset, into, 0,
                                           4 * page.count);
    });
  }

  Words read(WGPUTexture texture) {
    return fetch(pixels, [&](WGPUCommandEncoder encoder, WGPUBuffer into) {
      const WGPUTexelCopyTextureInfo from{.texture = texture, .aspect = WGPUTextureAspect_All};
      const WGPUTexelCopyBufferInfo to{{0, 4 * width, height}, into};
      const WGPUExtent3D size{width, height, 1};
      wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
    });
  }

  void write(const Span& page, const Words& words) {
    wgpuQueueWriteBuffer(queue_, page.buffer, page.offset, words.data(), 4 * words.size());
  }

  void copy(const Span& from, const Span& to) {
    submit([&](WGPUCommandEncoder encoder) {
      wgpuCommandEncoderCopyBufferToBuffer(encoder, from.buffer, from.offset, to.buffer, to.offset,
                                           4 * to.count);
    });
  }

  Words draw(const Span& vertices, const Span& indices, const Span& counts, const Span& table) {
    const auto pipeline = owned(make_pipeline(), wgpuRenderPipelineRelease);
    const auto layout =
        owned(wgpuRenderPipelineGetBindGroupLayout(pipeline.get(), 0), wgpuBindGroupLayoutRelease);
    const WGPUBindGroupEntry entry{
        .buffer = table.buffer, .offset = table.offset, .size = 4 * table.count};
    const WGPUBindGroupDescriptor wanted{
        .layout = layout.get(), .entryCount = 1, .entries = &entry};
    const auto group =
        owned(wgpuDeviceCreateBindGroup(handles_.device, &wanted), wgpuBindGroupRelease);
    const Image& picture = target(Target::words, use::copy_from);
    render(picture, [&](WGPURenderPassEncoder pass) {
      wgpuRenderPassEncoderSetPipeline(pass, pipeline.get());
      wgpuRenderPassEncoderSetBindGroup(pass, 0, group.get(), 0, nullptr);
      wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertices.buffer, vertices.offset,
                                           4 * vertices.count);
      wgpuRenderPassEncoderSetIndexBuffer(pass, indices.buffer, WGPUIndexFormat_Uint32,
                                          indices.offset, 4 * indices.count);
      wgpuRenderPassEncoderDrawIndexedIndirect(pass, counts.buffer, counts.offset);
    });
    return read(picture.raw());
  }

  /// What its own callbacks were told. It expects to close with none.
  std::vector<std::string> errors;

 private:
  static constexpr auto at_once = WGPUCallbackMode_AllowSpontaneous;

  [[nodiscard]] WGPURenderPipeline make_pipeline() const {
    WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL},
                                {R"(
      struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) sum: u32 }
      @group(0) @binding(0) var<storage> table: array<u32>;
      @vertex fn place(@builtin(vertex_index) i: u32, @location(0) number: u32) -> Point {
        let pixel = vec2f(vec2(i % 64, i / 64)) + 0.5;
        return Point(vec4(pixel.x / 32 - 1, 1 - pixel.y, 0, 1), number + table[i]);
      }
      @fragment fn paint(point: Point) -> @location(0) u32 { return point.sum; })",
                                 WGPU_STRLEN}};
    const WGPUShaderModuleDescriptor code{.nextInChain = &source.chain};
    const auto module =
        owned(wgpuDeviceCreateShaderModule(handles_.device, &code), wgpuShaderModuleRelease);
    const WGPUVertexAttribute number{.format = WGPUVertexFormat_Uint32};
    const WGPUVertexBufferLayout vertices{WGPUVertexStepMode_Vertex, 4, 1, &number};
    const WGPUColorTargetState red{.format = WGPUTextureFormat_R32Uint,
                                   .writeMask = WGPUColorWriteMask_All};
    const WGPUFragmentState fragment{.module = module.get(),
                                     .entryPoint = {"paint", WGPU_STRLEN},
                                     .targetCount = 1,
                                     .targets = &red};
    const WGPURenderPipelineDescriptor wanted{
        .vertex = {.module = module.get(),
                   .entryPoint = {"place", WGPU_STRLEN},
                   .bufferCount = 1,
                   .buffers = &vertices},
        .primitive = {.topology = WGPUPrimitiveTopology_PointList},
        .multisample = {.count = 1, .mask = ~0U},
        .fragment = &fragment};
    return wgpuDeviceCreateRenderPipeline(handles_.device, &wanted);
  }

  void submit(const std::function<void(WGPUCommandEncoder)>& record) const {
    const auto encoder =
        owned(wgpuDeviceCreateCommandEncoder(handles_.device, nullptr), wgpuCommandEncoderRelease);
    record(encoder.get());
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder.get(), nullptr);
    // To submit it would abort.
    ASSERT_THAT(errors, testing::IsEmpty());
    wgpuQueueSubmit(queue_, 1, &commands);
    wgpuCommandBufferRelease(commands);
  }

  void render(const Image& image, const std::function<void(WGPURenderPassEncoder)>& record) const {
    const auto view = owned(wgpuTextureCreateView(image.raw(), nullptr), wgpuTextureViewRelease);
    const WGPURenderPassColorAttachment colour{.view = view.get(),
                                               .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                               .loadOp = WGPULoadOp_Clear,
                                               .storeOp = WGPUStoreOp_Store,
                                               .clearValue = {cleared_word}};
    const WGPURenderPassDepthStencilAttachment depth{view.get(), WGPULoadOp_Clear,
                                                     WGPUStoreOp_Store, cleared_depth};
    WGPURenderPassDescriptor wanted{.colorAttachmentCount = 1, .colorAttachments = &colour};
    if (wgpuTextureGetFormat(image.raw()) == WGPUTextureFormat_Depth24Plus)
      wanted = {.depthStencilAttachment = &depth};
    submit([&](WGPUCommandEncoder encoder) {
      const auto pass =
          owned(wgpuCommandEncoderBeginRenderPass(encoder, &wanted), wgpuRenderPassEncoderRelease);
      record(pass.get());
      wgpuRenderPassEncoderEnd(pass.get());
    });
  }

  Words fetch(u64 count, const std::function<void(WGPUCommandEncoder, WGPUBuffer)>& copy) const {
    const WGPUBufferDescriptor wanted{.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                      .size = 4 * count};
    const auto into = owned(wgpuDeviceCreateBuffer(handles_.device, &wanted), wgpuBufferRelease);
    submit([&](WGPUCommandEncoder encoder) { copy(encoder, into.get()); });
    wgpuBufferMapAsync(into.get(), WGPUMapMode_Read, 0, wanted.size,
                       {nullptr, at_once, [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {}});
    wgpuDevicePoll(handles_.device, 1, nullptr);
    const auto* words =
        static_cast<const u32*>(wgpuBufferGetConstMappedRange(into.get(), 0, wanted.size));
    return {words, words + count};
  }

  api::Handles handles_;
  WGPUQueue queue_ = nullptr;
  bool is_lost_ = false;
  std::list<Buffer> buffers_;
  std::list<Image> images_;
};

}  // namespace quire::test
