// A 5 x 5 filter over an image, clamped at its edges, with the weights in a uniform.

struct Params { w: u32, h: u32, weights: array<vec4f, 7> }

@group(0) @binding(0) var<storage, read> image: array<f32>;
@group(0) @binding(1) var<storage, read_write> filtered: array<f32>;
@group(0) @binding(2) var<uniform> p: Params;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.w || id.y >= p.h { return; }
  var sum = 0.0;
  for (var dy = -2; dy <= 2; dy++) {
    for (var dx = -2; dx <= 2; dx++) {
      let x = u32(clamp(i32(id.x) + dx, 0, i32(p.w) - 1));
      let y = u32(clamp(i32(id.y) + dy, 0, i32(p.h) - 1));
      let k = (dy + 2) * 5 + dx + 2;
      sum += p.weights[k / 4][k % 4] * image[y * p.w + x];
    }
  }
  filtered[id.y * p.w + id.x] = sum;
}
