#include "backend/native/choice.hpp"
#include "backend/native/one_at_a_time.hpp"
#include "backend/wgpu/sharing.hpp"
#include "backend/wgpu/textures.hpp"
#include "interop/shared.hpp"

namespace quire::webgpu {

namespace wgpu = backend::wgpu;

namespace {

wgpu::SharedDevice shared_device(const Device& device) {
  const std::optional shared = wgpu::shared_device_of(interop::backend_of(device));
  if (!shared) interop::refuse_unshared("quire::webgpu");
  return *shared;
}

}  // namespace

Device detail::adopt(Finder finder, const Handles& handles, const DeviceOptions& options) {
  if (handles.instance == nullptr || handles.adapter == nullptr || handles.device == nullptr)
    fail("one of the application's WebGPU handles is null");
  return interop::device_on(
      [&] {
        return backend::native::one_at_a_time(
            wgpu::adopt(wgpu::functions_of_application(finder), handles));
      },
      options);
}

Device detail::open(Finder finder, const DeviceOptions& options) {
  const auto find = [&] {
    return wgpu::find_adapters_to_lend(wgpu::functions_of_application(finder));
  };
  return interop::device_on([&] { return backend::native::open_with({"webgpu", find}, options); },
                            options);
}

Handles handles(const Device& device) { return shared_device(device).handles; }

std::unique_lock<std::recursive_mutex> lock(const Device& device) {
  shared_device(device);
  return quire::detail::Access::engine(device)->lock();
}

AnyArray wrap(const Device& device, WGPUBuffer buffer, Element element) {
  const wgpu::Functions& api = shared_device(device).api;
  if (buffer == nullptr) fail("the buffer is null");
  return sharing::wrap(device,
                       {sharing::to_handle(buffer), api.BufferGetSize(buffer),
                        sharing::uses_of_webgpu_buffer(api.BufferGetUsage(buffer))},
                       element);
}

Texture wrap(const Device& device, WGPUTexture texture) {
  if (texture == nullptr) fail("the texture is null");
  return sharing::wrap(device, wgpu::describe(shared_device(device).api, texture));
}

std::vector<Page<WGPUBuffer>> pages(const AnyArray& array) {
  shared_device(array.device());
  return interop::pages_of<WGPUBuffer>(array, "");
}

WGPUTexture texture(const Texture& texture) {
  shared_device(texture.device());
  return sharing::from_handle<WGPUTexture>(sharing::handle_of(texture));
}

}  // namespace quire::webgpu
