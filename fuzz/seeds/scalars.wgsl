enable f16;
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&b) { return; }
  let x = a[id.x];
  b[id.x] = f32(abs(x)) + f32(max(x, x)) * f32(clamp(x, x, x));
}
