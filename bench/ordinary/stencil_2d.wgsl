// The mean of four neighbours, away from the edges.

struct Params { w: u32, h: u32 }

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<uniform> p: Params;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x == 0 || id.y == 0 || id.x >= p.w - 1 || id.y >= p.h - 1 { return; }
  let i = id.y * p.w + id.x;
  b[i] = 0.25 * (a[i - 1] + a[i + 1] + a[i - p.w] + a[i + p.w]);
}
