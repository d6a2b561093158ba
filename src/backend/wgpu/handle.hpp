#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "backend/wgpu/library.hpp"

namespace quire::backend::wgpu {

/// Owns one reference to a wgpu object.
template <class Raw, void (*Functions::*release)(Raw)>
struct Releaser {
  void operator()(Raw raw) const { (api().*release)(raw); }
};
template <class Raw, void (*Functions::*release)(Raw)>
using Handle = std::unique_ptr<std::remove_pointer_t<Raw>, Releaser<Raw, release>>;

#define QUIRE_HANDLE(name) using name##Handle = Handle<WGPU##name, &Functions::name##Release>
QUIRE_HANDLE(Adapter);
QUIRE_HANDLE(BindGroup);
QUIRE_HANDLE(BindGroupLayout);
QUIRE_HANDLE(Buffer);
QUIRE_HANDLE(CommandBuffer);
QUIRE_HANDLE(CommandEncoder);
QUIRE_HANDLE(ComputePassEncoder);
QUIRE_HANDLE(ComputePipeline);
QUIRE_HANDLE(Device);
QUIRE_HANDLE(Instance);
QUIRE_HANDLE(PipelineLayout);
QUIRE_HANDLE(QuerySet);
QUIRE_HANDLE(Queue);
QUIRE_HANDLE(ShaderModule);
#undef QUIRE_HANDLE

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

inline std::string string_of(WGPUStringView view) {
  if (view.data == nullptr) return "";
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

}  // namespace quire::backend::wgpu
