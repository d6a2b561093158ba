// The user's own kernels, over data that stays on the device.

#include "bench.hpp"
#include "embedded/add.hpp"
#include "embedded/gather.hpp"
#include "embedded/matmul.hpp"
#include "embedded/stencil.hpp"
#include "embedded/stencil_2d.hpp"
#include "raw_wgpu.hpp"

namespace quire::bench {

namespace {

float sum_of_samples(u64 i) { return sample(i, 1) + sample(i, 2); }

Kernel one_to_one(const Device& gpu, std::string_view body) {
  return gpu.compile(fmt::format(R"(
    @group(0) @binding(0) var<storage, read> a: array<f32>;
    @group(0) @binding(1) var<storage, read_write> b: array<f32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {{ let i = id.x; {} }})",
                                 body));
}

/// Inputs are samples with the seeds 1, 2, ..., and the last binding is the output.
void measure_raw(const Device& gpu, std::string_view work, std::string_view source,
                 std::string_view entry, u32 inputs, u64 count, std::array<u32, 3> groups,
                 auto&& expected) {
  raw::Gpu plain(gpu.adapter().name);
  std::vector<WGPUBuffer> buffers;
  for (u32 seed = 1; seed <= inputs + 1; ++seed) {
    buffers.push_back(plain.buffer(4 * count));
    if (seed > inputs) break;
    const std::vector<float> values = host_samples(count, seed);
    plain.write(buffers.back(), 0, std::as_bytes(std::span(values)));
  }
  const raw::Job job = plain.job(source, entry, buffers);
  report(work, "wgpu", queued_seconds(plain, [&] { plain.dispatch(job, groups); }));
  std::vector<float> result(count);
  plain.read(buffers.back(), std::as_writable_bytes(std::span(result)));
  check(work, result, expected);
}

void measure(const Device& gpu, std::string_view work, const Kernel& kernel, u32 inputs, u64 count,
             const RunOptions& options, auto&& expected, Made made = Made::whole) {
  std::vector<Binding> bindings;
  for (u32 seed = 1; seed <= inputs; ++seed)
    bindings.emplace_back(device_samples(gpu, count, seed, made));
  const Array<float> result = device_zeros<float>(gpu, count, made);
  bindings.emplace_back(result);
  report(work, measure_for(made), queued_seconds(gpu, [&] { kernel.run(bindings, options); }));
  check(work, result, expected);
}

}  // namespace

void large_kernels() {
  const Device gpu;
  const Kernel add = gpu.compile(embedded::add, {.entry = "main"});
  measure(gpu, "add 2^28", add, 2, scaled(28), {}, sum_of_samples);
  measure_raw(gpu, "add 2^28", embedded::add, "folded", 2, scaled(28),
              {1024, narrow<u32>(scaled(28) / 65536), 1}, sum_of_samples);
  const u64 n = scaled(31);
  measure(gpu, "add 2^31", add, 2, n, {}, sum_of_samples);
  measure(gpu, "add 2^31", add, 2, n, {}, sum_of_samples, Made::grown);
  measure(gpu, "guarded scale 2^31",
          one_to_one(gpu, "if i >= arrayLength(&b) { return; } b[i] = 2 * a[i];"), 1, n, {},
          [](u64 i) { return 2 * sample(i, 1); });
  measure(gpu, "reverse 2^31", one_to_one(gpu, "b[i] = a[arrayLength(&a) - 1 - i];"), 1, n, {},
          [n](u64 i) { return sample(n - 1 - i, 1); });
}

void one_page_kernels() {
  const Device gpu;
  const auto both = [&](std::string_view work, std::string_view source, u32 inputs, u32 n,
                        auto&& expected) {
    measure(gpu, work, gpu.compile(source), inputs, u64{n} * n, {.over = {n, n}}, expected);
    measure_raw(gpu, work, source, "main", inputs, u64{n} * n, {n / 16, n / 16, 1}, expected);
  };
  const u32 side = 2048 >> (shrink / 3);
  const std::vector<float> a = host_samples(u64{side} * side, 1);
  const std::vector<float> b = host_samples(a.size(), 2);
  std::vector<float> product(a.size());
  parallel_for(side, [&](std::size_t row) {
    for (std::size_t k = 0; k < side; ++k) {
      for (std::size_t column = 0; column < side; ++column)
        product[row * side + column] += a[row * side + k] * b[k * side + column];
    }
  });
  both("matrix product 2048^2", embedded::matmul, 2, side, [&](u64 i) { return product[i]; });

  const u32 n = 16384 >> (shrink / 2);
  both("stencil 16384^2", embedded::stencil, 1, n, [n](u64 i) {
    if (i % n == 0 || i % n == n - 1 || i < n || i / n == n - 1) return 0.0F;
    return sample(i - n, 1) + sample(i - 1, 1) + sample(i + 1, 1) + sample(i + n, 1) -
           4 * sample(i, 1);
  });
}

void small_kernels() {
  constexpr u64 n = 16384;
  const Device gpu;
  const Kernel step = one_to_one(gpu, "b[i] = a[i] + 1;");
  const Array<float> a = gpu.array<float>(n);
  const Array<float> b = gpu.array<float>(n);
  const u32 passes = 10'000 >> (shrink / 2);
  const auto ping_pong = [&] {
    step.run({a, b}, {.passes = passes, .ping_pong = {"a", "b"}});
    gpu.wait();
  };
  report("ping-pong 64 KiB", "quire", median_of(5, [&] {
           a.fill(0);
           gpu.wait();
           return seconds_for(ping_pong) / passes;
         }));
  check("ping-pong", b, [&](u64) { return static_cast<float>(passes); });

  const u32 runs = 100'000 >> shrink;
  b.fill(0);
  u64 allocated = 0;
  report("small run", "quire", median_seconds(3, [&] {
                                 allocated = gpu.stats().bytes_allocated;
                                 for (u32 i = 0; i < runs; ++i) step.run({{"a", b}, {"b", b}});
                                 gpu.wait();
                               }) / runs);
  report("small run", "growth bytes", static_cast<double>(gpu.stats().bytes_allocated - allocated));
  check("small runs", b, [&](u64) { return 4.0F * static_cast<float>(runs); });

  const std::vector<float> x = host_samples(n, 1);
  std::vector<float> y(n);
  report("round trip 64 KiB", "quire", median_seconds(501, [&] { step.run({in(x), out(y)}); }));
  check("round trip", y, [](u64 i) { return sample(i, 1) + 1; });

  constexpr u32 side = 128;
  const Kernel mean = gpu.compile(embedded::stencil_2d);
  a.write(0, x);
  b.fill(0);
  report("small run, new uniforms", "quire",
         median_seconds(3, [&] {
           for (u32 i = runs; i-- > 0;)
             mean.run({a, b, uniform(std::array{side, side - i % 100})}, {.over = {side, side}});
           gpu.wait();
         }) / runs);
  check("new uniforms", b, [&](u64 i) {
    if ((i + 1) % side < 2 || (i / side + 1) % side < 2) return 0.0F;
    return 0.25F * (x[i - 1] + x[i + 1] + x[i - side] + x[i + side]);
  });
}

void gathers() {
  for (const Made made : {Made::whole, Made::grown}) {
    const Device gpu;
    const Kernel gather = gpu.compile(embedded::gather);
    for (const u64 gibibytes : {8, 15}) {
      const u64 span = gibibytes * scaled(28);
      std::vector<u32> at(scaled(26));
      in_parallel(at.size(), [&](u64 i) { at[i] = narrow<u32>(hash(i, 2) % span); });
      const Array<float> y = gpu.array<float>(at.size());
      const std::vector<Binding> bindings{device_samples(gpu, span, 1, made), gpu.upload(at), y};
      const std::string work = fmt::format("gather over {} GiB", gibibytes);
      report(work, measure_for(made), queued_seconds(gpu, [&] { gather.run(bindings); }));
      check(work, y, [&](u64 i) { return sample(at[i], 1); });
    }
  }
}

}  // namespace quire::bench
