// Between ordinary host memory and the device.

#include "bench.hpp"
#include "embedded/add.hpp"
#include "raw_wgpu.hpp"

namespace quire::bench {

void transfers() {
  const Device gpu;
  const std::vector<float> x = host_samples(scaled(28), 1);
  std::vector<float> back(x.size());
  const auto is_x = [](u64 i) { return sample(i, 1); };

  const Array<float> array = gpu.array<float>(x.size());
  report("upload 1 GiB", "quire", median_seconds(9, [&] {
           array.write(0, x);
           gpu.wait();
         }));
  report("download 1 GiB", "quire", median_seconds(9, [&] { array.read(0, back); }));
  check("transfers", back, is_x);
  report("staging", "bytes", static_cast<double>(gpu.stats().staging_bytes));

  raw::Gpu plain(gpu.adapter().name);
  WGPUBuffer buffer = plain.buffer(4 * x.size());
  std::ranges::fill(back, -1);
  report("upload 1 GiB", "wgpu", median_seconds(3, [&] {
           plain.write(buffer, 0, std::as_bytes(std::span(x)));
           plain.wait();
         }));
  report("download 1 GiB", "wgpu",
         median_seconds(3, [&] { plain.read(buffer, std::as_writable_bytes(std::span(back))); }));
  check("textbook transfers", back, is_x);
}

void streaming() {
  const Device gpu({.memory_limit = scaled(30)});
  const std::vector<float> x = host_samples(scaled(31), 1);
  const std::vector<float> y = host_samples(x.size(), 2);
  std::vector<float> z(x.size());
  const Kernel add = gpu.compile(embedded::add, {.entry = "main"});
  report("stream 2^31", "quire", median_seconds(3, [&] { add.run({in(x), in(y), out(z)}); }));
  report("stream 2^31", "peak bytes", static_cast<double>(gpu.stats().peak_bytes_allocated));
  check("streaming", z, [](u64 i) { return sample(i, 1) + sample(i, 2); });
}

}  // namespace quire::bench
