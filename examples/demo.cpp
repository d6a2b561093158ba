// An ordinary kernel over an array that no single binding can hold.

#include <cinttypes>
#include <cstdio>

#include <quire/quire.hpp>

namespace {

constexpr auto source = R"(
@group(0) @binding(0) var<storage, read_write> a: array<u32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x < arrayLength(&a) { a[id.x] += id.x; }
}
)";

}  // namespace

int main() {
  const quire::Device gpu;
  const std::uint64_t page_bytes = gpu.limits().page_bytes;
  const auto a = gpu.array<std::uint32_t>(page_bytes / 2 + 12'345);
  const double gigabytes = 4e-9 * static_cast<double>(a.size());
  std::printf("device: %s\n", gpu.adapter().name.c_str());
  std::printf("array:  %" PRIu64 " u32 (%.2f GB), in %" PRIu64 " pages of %" PRIu64 " MiB\n",
              a.size(), gigabytes, a.page_count(), page_bytes >> 20);

  // The first run compiles.
  const quire::Kernel kernel = gpu.compile(source);
  kernel.run({a});
  gpu.wait();
  constexpr std::uint32_t passes = 4;
  const auto start = std::chrono::steady_clock::now();
  kernel.run({a}, {.passes = passes});
  gpu.wait();
  const quire::Seconds time = std::chrono::steady_clock::now() - start;
  std::printf("speed:  %.1f GB/s read and written\n", 2 * passes * gigabytes / time.count());

  std::uint32_t index = 0;
  std::uint64_t wrong = 0;
  for (const std::uint32_t value : a.read()) wrong += value != (passes + 1) * index++ ? 1 : 0;
  std::printf("answer: %s\n", wrong == 0 ? "every element is right" : "WRONG");
  return wrong == 0 ? 0 : 1;
}
