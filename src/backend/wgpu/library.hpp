// wgpu-native is called through a table. quire's own copy is loaded when it is first needed, so
// quire runs without it, and a program that has Dawn or another wgpu under the same names keeps
// them to itself.
#pragma once

#include <memory>
#include <string>
#include <type_traits>

#include <quire/webgpu.hpp>

namespace quire::backend::wgpu {

template <class Raw>
struct Releaser {
  void (*release)(Raw) = nullptr;

  void operator()(Raw raw) const { release(raw); }
};

/// Owns one reference to a wgpu object.
template <class Raw>
using Handle = std::unique_ptr<std::remove_pointer_t<Raw>, Releaser<Raw>>;

/// It is never destroyed, since a device may be closed during `exit`.
struct Functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is the name of a member
#define QUIRE_DECLARE(name) std::add_pointer_t<decltype(wgpu##name)> name = nullptr;
  QUIRE_WGPU_FUNCTIONS(QUIRE_DECLARE)
#undef QUIRE_DECLARE

#define QUIRE_OWN(name) \
  [[nodiscard]] Handle<WGPU##name> own(WGPU##name raw) const { return {raw, {name##Release}}; }
  QUIRE_OWN(Adapter)
  QUIRE_OWN(BindGroup)
  QUIRE_OWN(BindGroupLayout)
  QUIRE_OWN(Buffer)
  QUIRE_OWN(CommandBuffer)
  QUIRE_OWN(CommandEncoder)
  QUIRE_OWN(ComputePassEncoder)
  QUIRE_OWN(ComputePipeline)
  QUIRE_OWN(Device)
  QUIRE_OWN(Instance)
  QUIRE_OWN(PipelineLayout)
  QUIRE_OWN(QuerySet)
  QUIRE_OWN(Queue)
  QUIRE_OWN(Sampler)
  QUIRE_OWN(ShaderModule)
  QUIRE_OWN(Texture)
  QUIRE_OWN(TextureView)
#undef QUIRE_OWN
};

/// These two throw if it cannot be used. Only the first call tries to load quire's own.
const Functions& own_functions();
const Functions& functions_of_application(webgpu::detail::Finder finder);

inline WGPUStringView view_of(std::string_view text) { return {text.data(), text.size()}; }

inline std::string string_of(WGPUStringView view) {
  if (view.data == nullptr) return "";
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

}  // namespace quire::backend::wgpu
