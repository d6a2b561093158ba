// Between ordinary host memory and the device.

#include "bench.hpp"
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
  report("upload 1 GiB", "wgpu", median_seconds(1, [&] {
           plain.write(buffer, 0, std::as_bytes(std::span(x)));
           plain.wait();
         }));
  report("download 1 GiB", "wgpu",
         median_seconds(1, [&] { plain.read(buffer, std::as_writable_bytes(std::span(back))); }));
  check("textbook transfers", back, is_x);
}

}  // namespace quire::bench
