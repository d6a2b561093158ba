// The backend's objects, each with a reference to wgpu's.
#pragma once

#include "backend/backend.hpp"
#include "backend/wgpu/library.hpp"

namespace quire::backend::wgpu {

struct WgpuPipeline : Pipeline {
  Handle<WGPUBindGroupLayout> layout;
  Handle<WGPUComputePipeline> handle;
  std::vector<HandleSlot> handles;
};

struct WgpuBindGroup : BindGroup {
  std::shared_ptr<WgpuPipeline> pipeline;
  Handle<WGPUBindGroup> handle;
};

/// A release alone would leave its memory to any bind group that still mentions it. So quire's own
/// is destroyed, and the application's takes those groups with it.
template <class Raw>
class Releasable {
 public:
  /// `destroy` is null for the application's.
  Releasable(Handle<Raw> object, void (*destroy)(Raw))
      : object_(std::move(object)), destroy_(destroy) {}
  Releasable(const Releasable&) = delete;
  Releasable& operator=(const Releasable&) = delete;
  ~Releasable() {
    if (destroy_ != nullptr) destroy_(raw());
    for (const auto& weak : groups_) {
      if (const auto group = weak.lock()) group->handle.reset();
    }
  }

  [[nodiscard]] Raw raw() const { return object_.get(); }

  Raw bound_in(const std::shared_ptr<WgpuBindGroup>& group) {
    if (destroy_ == nullptr) {
      std::erase_if(groups_, [](const auto& weak) { return weak.expired(); });
      groups_.push_back(group);
    }
    return raw();
  }

 private:
  Handle<Raw> object_;
  void (*destroy_)(Raw);
  std::vector<std::weak_ptr<WgpuBindGroup>> groups_;
};

struct WgpuBuffer : Buffer, Releasable<WGPUBuffer> {
  WgpuBuffer(u64 bytes, Handle<WGPUBuffer> object, void (*destroy)(WGPUBuffer))
      : Buffer(bytes), Releasable(std::move(object), destroy) {}
  [[nodiscard]] u64 handle() const override { return to_handle(raw()); }

  std::byte* mapped = nullptr;
  bool for_reading = false;
};

struct WgpuTexture : Texture, Releasable<WGPUTexture> {
  WgpuTexture(const TextureShape& shape, Uses uses, Handle<WGPUTexture> object,
              void (*destroy)(WGPUTexture))
      : Texture(shape, uses), Releasable(std::move(object), destroy) {}
  [[nodiscard]] u64 handle() const override { return to_handle(raw()); }
};

inline WgpuBuffer& wrapped(Buffer& buffer) { return static_cast<WgpuBuffer&>(buffer); }
inline WgpuTexture& wrapped(Texture& texture) { return static_cast<WgpuTexture&>(texture); }

}  // namespace quire::backend::wgpu
