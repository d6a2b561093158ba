#include <vector>

#include <quire/quire.hpp>

constexpr auto source = R"(
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read> y: array<f32>;
@group(0) @binding(2) var<storage, read_write> z: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { z[id.x] = x[id.x] + y[id.x]; }
)";

int main() {
  const std::vector<float> x(5'000'000, 1);
  const std::vector<float> y(x.size(), 2);
  std::vector<float> z(x.size());

  const quire::Device gpu;
  gpu.compile(source).run({{"x", quire::in(x)}, {"y", quire::in(y)}, {"z", quire::out(z)}});
  return z.back() == 3 ? 0 : 1;
}
