// Jobs over host arrays that are larger than the device may hold.

#include <cmath>

#include "bench.hpp"
#include "embedded/add.hpp"
#include "embedded/stencil_2d.hpp"
#include "embedded/stencil_3d.hpp"

namespace quire::bench {

namespace {

void stream_add(std::span<const float> x, std::span<float> y, std::span<float> z) {
  const Device gpu({.memory_limit = scaled(30)});
  in_parallel(y.size(), [&](u64 i) { y[i] = sample(i, 2); });
  const Kernel add = gpu.compile(embedded::add, {.entry = "main"});
  report("stream 2^31", "quire", median_seconds(3, [&] { add.run({in(x), in(y), out(z)}); }));
  report("stream 2^31", "peak bytes", static_cast<double>(gpu.stats().peak_bytes_allocated));
  report("stream 2^31", "moved bytes", 3.0 * static_cast<double>(x.size_bytes()));
  check("streaming", z, [](u64 i) { return sample(i, 1) + sample(i, 2); });
}

void stream_cube(std::span<const float> x, std::span<float> y) {
  const Device gpu({.memory_limit = scaled(31)});
  const auto n = narrow<u32>(round_down(static_cast<u64>(std::cbrt(x.size())), 8));
  x = x.first(u64{n} * n * n);
  y = y.first(x.size());
  const Kernel laplacian = gpu.compile(embedded::stencil_3d);
  report("stream a 3-D stencil", "quire", median_seconds(3, [&] {
           laplacian.run({in(x), out(y), uniform(n)}, {.over = {n, n, n}});
         }));
  report("stream a 3-D stencil", "moved bytes", 2.0 * static_cast<double>(x.size_bytes()));
  check("a 3-D stream", y, [&](u64 i) {
    float sum = -6 * x[i];
    for (const u64 step : {u64{1}, u64{n}, u64{n} * n}) {
      const u64 along = i / step % n;
      sum += x[along > 0 ? i - step : i] + x[along + 1 < n ? i + step : i];
    }
    return sum;
  });
}

/// Repeats the steps on the host for a strip of every row. Each spoils one more of its columns.
void check_steps(std::span<const float> start, std::span<const float> result, u64 width,
                 u32 steps) {
  const u64 strip = std::min<u64>(2 * u64{steps}, width);
  const u64 cells = start.size() / width * strip;
  const auto place = [&](u64 i) { return i / strip * width + i % strip; };
  std::vector<float> a(cells);
  std::vector<float> b(cells);
  in_parallel(cells, [&](u64 i) { a[i] = start[place(i)]; });
  for (u32 step = 0; step < steps; ++step, std::swap(a, b)) {
    in_parallel(cells, [&](u64 i) {
      if (i > strip && i + strip < cells && i % strip > 0 && (i + 1) % strip > 0)
        b[i] = 0.25F * (a[i - 1] + a[i + 1] + a[i - strip] + a[i + strip]);
    });
  }
  const u64 wrong = total_of(cells, [&](u64 i) {
    return i % strip + steps >= strip || std::abs(result[place(i)] - a[i]) < 1e-4F ? 0U : 1U;
  });
  if (wrong > 0) fail("{} streamed steps: {} results are wrong", steps, wrong);
}

void stream_steps(std::span<const float> x, std::span<float> y) {
  const Device gpu({.memory_limit = scaled(31)});
  const u32 width = 65536 >> (shrink + 1) / 2;
  const std::array sides{width, narrow<u32>(x.size() / width)};
  const Kernel mean = gpu.compile(embedded::stencil_2d);
  for (const u32 steps : {1U, 64U}) {
    const RunOptions options{.over = {sides[0], sides[1]},
                             .passes = steps,
                             .ping_pong = steps > 1 ? PingPong{"a", "b"} : PingPong{}};
    report(steps > 1 ? "stream 64 steps of a 2-D stencil" : "stream a 2-D stencil", "quire",
           median_seconds(3, [&] { mean.run({in(x), out(y), uniform(sides)}, options); }));
    check_steps(x, y, width, steps);
  }
}

}  // namespace

void streaming() {
  const u64 n = scaled(31);
  // A vector would first be zeroed by one thread, which takes longer than all the rest.
  const auto memory = std::make_unique_for_overwrite<float[]>(3 * n);  // NOLINT(*-c-arrays)
  const std::span<float> x(memory.get(), n);
  const std::span<float> y(memory.get() + n, n);
  const std::span<float> z(memory.get() + 2 * n, n);
  in_parallel(n, [&](u64 i) {
    x[i] = sample(i, 1);
    z[i] = -1;
  });
  stream_add(x, y, z);
  stream_cube(x, y);
  stream_steps(x, y);
}

}  // namespace quire::bench
