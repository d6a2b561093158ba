#include "backend/native/compiler.hpp"

#include <regex>

#include <pthread.h>

namespace quire::backend::native {

namespace {

/// naga and the driver recurse on the source, and the caller's stack may be small.
void on_large_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 * mebibyte);
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &work) == 0) {
    pthread_join(thread, nullptr);
  } else {
    work();
  }
  pthread_attr_destroy(&attributes);
}

BindGroupLayoutHandle make_layout(WGPUDevice device, std::span<const SlotKind> slots) {
  std::vector<WGPUBindGroupLayoutEntry> entries(slots.size());
  for (u32 i = 0; i < entries.size(); ++i) {
    entries[i].binding = i;
    entries[i].visibility = WGPUShaderStage_Compute;
    entries[i].buffer.hasDynamicOffset = slots[i] == SlotKind::immediate ? 1 : 0;
    entries[i].buffer.type = slots[i] == SlotKind::read_write ? WGPUBufferBindingType_Storage
                             : slots[i] == SlotKind::read ? WGPUBufferBindingType_ReadOnlyStorage
                                                          : WGPUBufferBindingType_Uniform;
  }
  WGPUBindGroupLayoutDescriptor descriptor{};
  descriptor.entryCount = entries.size();
  descriptor.entries = entries.data();
  return BindGroupLayoutHandle(wgpuDeviceCreateBindGroupLayout(device, &descriptor));
}

}  // namespace

std::shared_ptr<NativePipeline> build_pipeline(WGPUDevice device, const std::string& source,
                                               std::span<const SlotKind> slots,
                                               const std::string& error) {
  auto pipeline = std::make_shared<NativePipeline>();
  on_large_stack([&] {
    WGPUShaderSourceWGSL code{.chain = {nullptr, WGPUSType_ShaderSourceWGSL},
                              .code = view_of(source)};
    const WGPUShaderModuleDescriptor module_descriptor{&code.chain, view_of("wgsl")};
    const ShaderModuleHandle module(wgpuDeviceCreateShaderModule(device, &module_descriptor));
    if (!error.empty() || slots.empty()) return;

    pipeline->layout = make_layout(device, slots);
    WGPUBindGroupLayout group = pipeline->layout.get();
    WGPUPipelineLayoutDescriptor layout_descriptor{};
    layout_descriptor.bindGroupLayoutCount = 1;
    layout_descriptor.bindGroupLayouts = &group;
    const PipelineLayoutHandle layout(wgpuDeviceCreatePipelineLayout(device, &layout_descriptor));

    WGPUComputePipelineDescriptor descriptor{};
    descriptor.layout = layout.get();
    descriptor.compute.module = module.get();
    descriptor.compute.entryPoint = view_of("quire_main");
    pipeline->handle.reset(wgpuDeviceCreateComputePipeline(device, &descriptor));
  });
  return error.empty() && !slots.empty() ? pipeline : nullptr;
}

// A report is a few lines of prose, then maybe an excerpt in a frame, with labels after carets and
// notes after '='. The excerpt shows generated code, so only the words around it are kept.
Diagnostic read_report(std::string_view report) {
  static const std::regex location(R"(wgsl:(\d{1,9}):(\d{1,9}))");
  static const std::regex label(R"(^ *│.*\^ ?(.*))");
  static const std::regex preamble(
      R"(^ *(= note: allowed type.*|= note: .*accepts the following.*|= |Validation Error|Caused by:|In wgpu.*|Shader( 'wgsl')? (parsing|validation) error:)? *)");
  static const std::regex internal(R"( ?\[\d+\]|^(naga::|Expression \[\d+\] is invalid).*)");
  // In characters, so that none is cut in two.
  constexpr std::size_t longest_line = 400;

  Diagnostic diagnostic;
  const auto add = [&](const std::string& text) {
    const std::string words = std::regex_replace(text, internal, "");
    if (words.empty() || diagnostic.message.find(words) != std::string::npos) return;
    diagnostic.message += (diagnostic.message.empty() ? "" : ": ") + words;
  };
  u32 last_excerpt_line = 0;
  for (std::size_t at = 0; at < report.size();) {
    const std::size_t end = std::min(report.find('\n', at), report.size());
    const std::string line = fmt::format("{:.{}}", report.substr(at, end - at), longest_line);
    at = end + 1;
    std::smatch match;
    if (line.find("┌─") != std::string::npos && std::regex_search(line, match, location)) {
      diagnostic.position = {static_cast<u32>(std::stoul(match[1])),
                             static_cast<u32>(std::stoul(match[2]))};
    } else if (line.find("│") == std::string::npos && line.find("·") == std::string::npos) {
      add(std::regex_replace(line, preamble, "", std::regex_constants::format_first_only));
    } else if (const auto number = static_cast<u32>(std::strtoul(line.c_str(), nullptr, 10))) {
      last_excerpt_line = number;
    } else if (std::regex_search(line, match, label)) {
      // The validator's location is the whole function's. Its carets are under the fault itself.
      const std::string frame = line.substr(0, line.find('^'));
      if (last_excerpt_line != diagnostic.position.line && frame.find("╰") == std::string::npos) {
        const auto indent =
            static_cast<u32>(frame.size() - frame.rfind("│") - std::string_view("│").size());
        diagnostic.position = {last_excerpt_line, indent};
      }
      add(match[1]);
    }
  }
  return diagnostic;
}

}  // namespace quire::backend::native
