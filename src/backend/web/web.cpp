// The backend on navigator.gpu. Sizes cross as doubles, which hold any that a buffer can have.

#include "backend/backend.hpp"
#include "backend/web/promise.hpp"
#include "backend/webgpu_formats.hpp"

namespace quire::backend {

namespace {

using web::val;

template <class Base>
struct Wrapped : Base {
  using Base::Base;
  val object;
};

/// A GPUBuffer or a GPUTexture.
template <class Base>
struct Memory : Wrapped<Base> {
  using Wrapped<Base>::Wrapped;
  ~Memory() override {
    if (is_owned) this->object.template call<void>("destroy");
  }
  [[nodiscard]] u64 handle() const override { return handle_of_object(this->object); }

  bool is_owned = true;
};
using WebTexture = Memory<Texture>;

struct WebBuffer : Memory<Buffer> {
  using Memory::Memory;
  void set_label(const std::string& label) override { object.set("label", label); }

  u64 mapped_bytes = 0;
};

struct WebPipeline : Wrapped<Pipeline> {
  std::vector<HandleSlot> handles;
};

WebBuffer& wrapped(Buffer& buffer) { return static_cast<WebBuffer&>(buffer); }

val to_js(const val& value) { return value; }
val to_js(const char* text) { return val(text); }
val to_js(u64 number) { return val(static_cast<double>(number)); }
val to_js(Buffer* buffer) { return buffer != nullptr ? wrapped(*buffer).object : val::null(); }
val to_js(Texture* texture) { return static_cast<WebTexture*>(texture)->object; }
val to_js(const std::array<u32, 3>& lengths) { return val::array(lengths.begin(), lengths.end()); }

val list(const auto&... items) {
  static const val arrays = val::global("Array");
  return arrays.call<val>("of", to_js(items)...);
}

val layout_of(const HandleSlot& slot) {
  const HandleType& type = slot.type;
  const char* const access = type.use == use::storage        ? "write-only"
                             : type.use == use::storage_read ? "read-only"
                                                             : "read-write";
  return list(static_cast<u64>(type.kind), static_cast<u64>(type.dimension),
              static_cast<u64>(type.channel), u64{type.multisampled}, u64{slot.filters}, access,
              type.format != nullptr ? type.format->name.c_str() : "");
}

val resource_of(const HandleType& type, const BoundHandle& handle) {
  if (!type.is_texture()) {
    const Sampling& sampling = handle.sampling;
    const auto address = [&](std::size_t axis) {
      return Sampling::addresses[sampling.address[axis]];
    };
    return list("sampler", Sampling::filters[sampling.is_linear ? 1 : 0],
                Sampling::filters[sampling.is_linear_between_levels ? 1 : 0], address(0),
                address(1), address(2), Sampling::comparisons[sampling.compare]);
  }
  const auto& [texture, part] = handle.view;
  const char* const aspect = !texture->shape.format->has_stencil ? "all"
                             : type.channel == Channel::u32      ? "stencil-only"
                                                                 : "depth-only";
  return list("view", texture, static_cast<u64>(type.dimension), aspect, part.first_level,
              part.levels, part.first_layer, part.layers);
}

val encode(const Copy& copy) {
  return list("copyBufferToBuffer", copy.from.buffer, copy.from.offset, copy.to, copy.to_offset,
              copy.from.bytes);
}
val encode(const Clear& clear) {
  return list("clearBuffer", clear.slice.buffer, clear.slice.offset, clear.slice.bytes);
}
val encode(const TexelCopy& copy) {
  return list("texels", u64{copy.to_texture}, copy.texture, copy.level, copy.origin(),
              copy.extent(), copy.buffer, copy.pitch_bytes, copy.rows);
}
val encode(const Timestamp& timestamp) { return list("timestamp", timestamp.result); }
val encode(const Dispatch& dispatch) {
  const val& group = static_cast<const Wrapped<BindGroup>&>(*dispatch.group).object;
  const std::span used = std::span(dispatch.immediate_offsets).first(dispatch.immediate_count);
  const val offsets = val::array(used.begin(), used.end());
  if (dispatch.indirect.buffer != nullptr) {
    return list("dispatch", group, offsets, "dispatchWorkgroupsIndirect", dispatch.indirect.buffer,
                dispatch.indirect.offset);
  }
  const auto [x, y, z] = dispatch.blocks;
  return list("dispatch", group, offsets, "dispatchWorkgroups", x, y, z);
}

Description describe_device(const val& glue) {
  const val info = glue["info"];
  const auto text = [&](const char* key) { return info[key].as<std::string>(); };
  const auto limit = [&](const char* key) {
    return static_cast<u64>(glue["device"]["limits"][key].as<double>());
  };
  const auto count = [&](const char* key) {
    return static_cast<u32>(std::min(limit(key), u32_max));
  };
  const auto has = [&](const char* feature) {
    return glue["device"]["features"].call<bool>("has", val(feature));
  };
  const bool is_cpu = info["isFallbackAdapter"].isTrue();
  const bool has_naga = glue["hasNaga"].isTrue();

  Description description;
  description.adapter = {text("vendor") + " " + text("architecture"),
                         text("description"),
                         is_cpu ? Adapter::Kind::cpu : Adapter::Kind::other,
                         {},
                         "webgpu"};
  for (const auto& [feature, name] : {std::pair("shader-f16", "f16"),
                                      {"subgroups", "subgroups"},
                                      {"timestamp-query", "timestamps"}}) {
    // Our WGSL for naga asks for subgroups as only wgpu-native takes them.
    if (has_naga && std::string_view(name) == "subgroups") continue;
    if (has(feature)) description.adapter.features.emplace_back(name);
  }
  description.capabilities = {
      .dialect = has_naga ? Dialect::naga : Dialect::tint,
      .textures = {.uses = webgpu_format_uses(has),
                   .size = {count("maxTextureDimension1D"), count("maxTextureDimension2D"),
                            count("maxTextureDimension3D")},
                   .layers = count("maxTextureArrayLayers"),
                   .sampled = count("maxSampledTexturesPerShaderStage"),
                   .storage = count("maxStorageTexturesPerShaderStage"),
                   .samplers = count("maxSamplersPerShaderStage")},
      .workgroup_size = {count("maxComputeWorkgroupSizeX"), count("maxComputeWorkgroupSizeY"),
                         count("maxComputeWorkgroupSizeZ")},
      .workgroup_invocations = count("maxComputeInvocationsPerWorkgroup"),
      .workgroup_bytes = count("maxComputeWorkgroupStorageSize"),
      .workgroups = count("maxComputeWorkgroupsPerDimension"),
      .bindings = count("maxBindingsPerBindGroup"),
      .storage_buffers = count("maxStorageBuffersPerShaderStage"),
      .uniform_buffers = count("maxUniformBuffersPerShaderStage"),
      .immediates = count("maxDynamicUniformBuffersPerPipelineLayout"),
      // Chromium cannot allocate a buffer of exactly its largest size.
      .storage_bytes = std::min(limit("maxStorageBufferBindingSize"), limit("maxBufferSize") - 1),
      .uniform_bytes = limit("maxUniformBufferBindingSize")};
  if (is_cpu) description.capabilities.resident_threads = cpu_resident_threads;
  // Firefox asks its device ten times a second.
  if (has_naga) description.capabilities.news_delay = Seconds(0.1);
  return description;
}

class WebBackend final : public Backend {
 public:
  explicit WebBackend(val glue) : glue_(std::move(glue)), description_(describe_device(glue_)) {
    then(glue_["failure"], [this](const val& reason) { report(reason.as<std::string>()); });
  }
  ~WebBackend() override {
    web::forget(this);
    glue_.call<void>("close");
  }

  [[nodiscard]] const Description& description() const override { return description_; }
  void on_failure(Callback<std::string> handler) override { on_failure_ = std::move(handler); }
  void abandon() override { failed_ = true; }

  void allocate(u64 bytes, Usage usage, Callback<std::shared_ptr<Buffer>> done) override {
    if (usage == Usage::immediates) usage = Usage::page;
    then(call("allocate", bytes, static_cast<u64>(usage)), [bytes, done](const val& object) {
      if (object.isNull()) return done(nullptr);
      const auto buffer = std::make_shared<WebBuffer>(bytes);
      buffer->object = object;
      done(buffer);
    });
  }

  void allocate(const TextureShape& shape, Callback<std::shared_ptr<Texture>> done) override {
    const Uses uses = description_.capabilities.textures.uses[index_of(*shape.format)];
    const std::array size{shape.size[0], shape.size[1], shape.slices()};
    then(call("allocateTexture", size, shape.axes, shape.format->name.c_str(), shape.levels,
              u64{uses} & use::any_storage),
         [shape, uses, done](const val& object) {
           if (object.isNull()) return done(nullptr);
           const auto texture = std::make_shared<WebTexture>(shape, uses);
           texture->object = object;
           done(texture);
         });
  }

  std::shared_ptr<Buffer> wrap(const sharing::ForeignBuffer& foreign) override {
    const auto buffer = std::make_shared<WebBuffer>(foreign.bytes);
    buffer->object = object_of_handle(foreign.handle);
    buffer->is_owned = false;
    return buffer;
  }

  std::shared_ptr<Texture> wrap(const sharing::ForeignTexture& foreign) override {
    const auto texture = std::make_shared<WebTexture>(foreign.shape, foreign.uses);
    texture->object = object_of_handle(foreign.handle);
    texture->is_owned = foreign.is_given;
    // A GPUTexture is wrapped anew for each call that binds it, and its number is never reused.
    texture->identity = u64{1} << 62 | foreign.handle;
    return texture;
  }

  void compile(const Shader& shader, Callback<Compiled> done) override {
    const val kinds = val::array();
    for (const SlotType& slot : shader.slots) kinds.call<void>("push", static_cast<int>(slot.kind));
    const val layouts = val::array();
    for (const HandleSlot& slot : shader.handles) layouts.call<void>("push", layout_of(slot));
    const auto pipeline = std::make_shared<WebPipeline>();
    pipeline->handles = shader.handles;
    then(call("compile", val(shader.wgsl), kinds, layouts), [pipeline, done](const val& result) {
      if (result.isString()) return done({nullptr, result.as<std::string>()});
      pipeline->object = result;
      done({pipeline});
    });
  }

  std::shared_ptr<BindGroup> bind(const std::shared_ptr<Pipeline>& pipeline,
                                  std::span<const Region> regions,
                                  std::span<const BoundHandle> handles) override {
    const auto& built = static_cast<const WebPipeline&>(*pipeline);
    const val entries = val::array();
    for (const Region& region : regions) {
      const Slice& slice = region.front();
      entries.call<void>("push", list("slice", slice.buffer, slice.offset, slice.bytes));
    }
    for (std::size_t h = 0; h < handles.size(); ++h)
      entries.call<void>("push", resource_of(built.handles[h].type, handles[h]));
    const auto group = std::make_shared<Wrapped<BindGroup>>();
    group->object = call("bind", built.object, entries);
    return group;
  }

  void write(Buffer& buffer, std::span<const std::byte> bytes) override {
    fill(buffer, 0, HostArray::of(bytes));
  }

  void submit(std::span<const Command> commands, Callback<> finished) override {
    const val encoded = val::array();
    for (const Command& command : commands) {
      encoded.call<void>("push", std::visit([](const auto& one) { return encode(one); }, command));
    }
    then(call("submit", encoded), [finished](const val&) { finished(); });
  }

  void map(Buffer& staging, u64 bytes, Callback<> mapped) override {
    wrapped(staging).mapped_bytes = bytes;
    then(call("map", &staging, bytes), [mapped](const val&) { mapped(); });
  }

  void unmap(Buffer& staging) override { call("unmap", &staging); }

  bool fill(Buffer& mapped, u64 offset, const HostArray& from) override {
    return !call("fill", &mapped, offset, from.space, from.address, from.bytes).isFalse();
  }

  bool drain(Buffer& mapped, u64 offset, const HostArray& into) override {
    return copy_out(&mapped, wrapped(mapped).mapped_bytes, offset, into);
  }
  bool zero(const HostArray& memory) override { return copy_out(nullptr, 0, 0, memory); }
  void poll() override {}

 private:
  val call(const char* method, const auto&... arguments) {
    return failed_ ? val::undefined() : glue_.call<val>(method, to_js(arguments)...);
  }

  bool copy_out(Buffer* from, u64 mapped_bytes, u64 offset, const HostArray& into) {
    const val result =
        call("drain", from, mapped_bytes, offset, into.space, into.address, into.bytes);
    if (result.isString()) report(result.as<std::string>());
    return !result.isFalse();
  }

  void then(const val& promise, std::function<void(const val&)> next) {
    web::when_settled(promise, this,
                      [this, next = std::move(next)](const val& value, const std::string& reason) {
                        if (!reason.empty()) report(reason);
                        if (!failed_) next(value);
                      });
  }

  void report(const std::string& reason) {
    if (!std::exchange(failed_, true)) on_failure_(reason);
  }

  val glue_;
  Description description_;
  Callback<std::string> on_failure_;
  bool failed_ = false;
};

}  // namespace

void open(const DeviceOptions& options,
          const Callback<std::shared_ptr<Backend>, std::string>& done) {
  if (!options.backend.empty() && options.backend != "webgpu")
    return done(nullptr, "there is no backend '" + options.backend + "' here, only 'webgpu'");
  web::when_settled(glue().call<val>("open"), nullptr,
                    [done](const val& glue, const std::string& reason) {
                      done(reason.empty() ? std::make_shared<WebBackend>(glue) : nullptr, reason);
                    });
}

std::vector<Adapter> list_adapters() { return {}; }

}  // namespace quire::backend
