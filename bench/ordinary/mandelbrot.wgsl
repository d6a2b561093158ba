// The steps that each point takes to escape.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read_write> steps: array<u32>;
@group(0) @binding(1) var<uniform> p: Params;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let c = vec2f(id.xy) / f32(p.n) * 3 - vec2f(2, 1.5);
  var z = vec2f();
  var i = 0u;
  while i < 500 && dot(z, z) < 4 {
    z = vec2f(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    i++;
  }
  steps[id.y * p.n + id.x] = i;
}
