// Usage: quire_bench SHRINK [PART...]

#include <cstdlib>

#include "bench.hpp"
#include "compile/program.hpp"

namespace quire::bench {

namespace {

template <class T>
Array<T> pattern_of(const Device& gpu, u64 count, u32 seed, Made made, std::string_view value) {
  const Array<T> array = device_zeros<T>(gpu, count, made);
  gpu.compile(fmt::format(R"(
    @group(0) @binding(0) var<storage, read_write> a: array<{}>;
    @group(0) @binding(1) var<uniform> seed: u32;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {{
      var x = (id.x + seed) * 0x9e3779b1u;
      x = (x ^ (x >> 15)) * 0x85ebca6bu;
      x ^= x >> 13;
      a[id.x] = {};
    }})",
                          name_of(element_of<T>.scalar), value))
      .run({array, uniform(seed)});
  return array;
}

/// Ten lines a function, with pointers, compound assignments and loops.
std::string long_kernel(u32 lines) {
  std::string source = "@group(0) @binding(0) var<storage, read_write> a: array<vec4f>;\n";
  std::string calls;
  for (u32 f = 0; f < lines / 10; ++f) {
    source += fmt::format(R"(fn step{0}(i: u32) {{
  let p = &a[i + {0}u];
  var sum = vec4f(0.0);
  for (var k = 0u; k < 4u; k++) {{
    if i + k < arrayLength(&a) {{ sum += a[i + k] * 0.25; }}
  }}
  (*p).x += dot(sum, vec4f(1.0, 2.0, 3.0, {0}.0));
  (*p).y = max(sum.y, sum.z) - sum.w;
}}
)",
                          f);
    calls += fmt::format("  step{}(id.x);\n", f);
  }
  return source +
         "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n" +
         calls + "}";
}

}  // namespace

Array<u32> device_hashes(const Device& gpu, u64 count, u32 seed) {
  return pattern_of<u32>(gpu, count, seed, Made::whole, "x");
}

Array<float> device_samples(const Device& gpu, u64 count, u32 seed, Made made) {
  return pattern_of<float>(gpu, count, seed, made, "f32(x >> 28)");
}

void front_end() {
  for (const u32 lines : {1'000U, 10'000U}) {
    const std::string source = long_kernel(lines);
    report(fmt::format("compile {} lines", lines), "quire", median_seconds(21, [&] {
             const std::string shader = compile::Program(source, {}, {})
                                            .text({.resources = {{.pages = 3, .page_shift = 20}}});
             if (shader.find("a_page2") == std::string::npos) fail("the kernel was not paged");
           }));
  }
}

}  // namespace quire::bench

int main(int argc, char** argv) {
  namespace bench = quire::bench;
  const std::vector<std::pair<std::string_view, void (*)()>> parts{
      {"front-end", bench::front_end},   {"limits", bench::limits},
      {"large", bench::large_kernels},   {"one-page", bench::one_page_kernels},
      {"small", bench::small_kernels},   {"transfers", bench::transfers},
      {"streaming", bench::streaming},   {"growth", bench::growth},
      {"sparse", bench::sparse_updates}, {"primitives", bench::primitives},
      {"copies", bench::copies},         {"gather", bench::gathers},
      {"textures", bench::textures}};
  const std::vector<std::string_view> wanted(argv + std::min(argc, 2), argv + argc);
  bench::shrink = argc > 1 ? static_cast<unsigned>(std::strtoul(argv[1], nullptr, 10)) : 0;
  int status = 0;
  for (const auto& [name, run] : parts) {
    try {
      if (wanted.empty() || std::ranges::count(wanted, name) > 0) run();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "quire_bench: %s\n", error.what());
      status = 1;
    }
  }
  return status;
}
