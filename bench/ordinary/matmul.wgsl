// The product of square matrices, an element an invocation.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> p: Params;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var sum = 0.0;
  for (var k = 0u; k < p.n; k++) {
    sum += a[id.y * p.n + k] * b[k * p.n + id.x];
  }
  c[id.y * p.n + id.x] = sum;
}
