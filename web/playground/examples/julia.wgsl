@group(0) @binding(0) var<storage, read_write> escape: array<f32>;
@group(0) @binding(1) var<uniform> seconds: f32;

const size = vec2u(480, 320);
override limit = 80;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let angle = seconds / 3;
  let c = vec2f(-0.78, 0.16) + 0.03 * vec2f(sin(angle), cos(angle));
  var z = (vec2f(id.xy) - vec2f(size) / 2) / 150;
  var n = 0;
  for (; n < limit && dot(z, z) < 256; n++) {
    z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  }
  if all(id.xy == size / 2) { print("c = {}: {} steps", c, n); }
  let overshoot = log2(log2(max(dot(z, z), 256)) / 8);
  escape[id.y * size.x + id.x] = sqrt(f32(n) + 1 - overshoot);
}
