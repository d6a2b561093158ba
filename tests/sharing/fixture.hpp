// The application of the API that this program is built for, and quire on one device with it.
#pragma once

#ifdef QUIRE_ON_VULKAN
#include "vulkan_application.hpp"
#else
#include "webgpu_application.hpp"
#endif

namespace quire::test {

using Span = Application::Span;

/// Does some of the application's work after all of quire's, as the headers say to.
auto in_turn(const Device& gpu, auto&& work) {
  gpu.submit();
  const auto turn = api::lock(gpu);
  return work();
}

inline Words doubled(Words words) {
  for (u32& word : words) word *= 2;
  return words;
}

inline Kernel doubler(const Device& gpu) { return gpu.compile(a_to_b("b[i] = 2 * a[i];")); }

/// Opening takes most of a test's time, so these share one device, with pages of 256 words.
struct Adopted : testing::Test {
  struct Pair {
    Application app;
    Device gpu = app.adopt({.page_bytes = 1024});
    Kernel twice = doubler(gpu);
  };
  static inline std::unique_ptr<Pair> pair;

  static void SetUpTestSuite() { pair = std::make_unique<Pair>(); }
  static void TearDownTestSuite() { pair.reset(); }

  auto& buffer(const Words& words, Uses uses = use::all) {
    return *in_turn(gpu, [&] { return &app.buffer(words, uses); });
  }
  auto& target(Target kind, Uses uses, auto... more) {
    return *in_turn(gpu, [&] { return &app.target(kind, uses, more...); });
  }
  Words read(const auto& what) {
    return in_turn(gpu, [&] { return app.read(what); });
  }

  /// What a kernel's `expression` of `t` and `at` is at each pixel.
  Words at_each_pixel(std::string_view type, std::string_view expression, const Texture& texture) {
    Words found(pixels);
    gpu.compile(fmt::format(R"(@group(0) @binding(0) var t: {};
      @group(0) @binding(1) var<storage, read_write> found: array<u32>;
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
        let at = vec2(id.x % 64, id.x / 64);
        found[id.x] = {};
      }})",
                            type, expression))
        .run({texture, out(found)});
    return found;
  }

  /// Gives each pixel its number.
  void number_pixels(const Texture& texture) {
    gpu.compile(R"(@group(0) @binding(0) var t: texture_storage_2d<r32uint, write>;
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        textureStore(t, id.xy, vec4(id.y * 64 + id.x));
      })")
        .run({texture});
  }

  Application& app = pair->app;
  const Device& gpu = pair->gpu;
  const Kernel& twice = pair->twice;
};

}  // namespace quire::test
