// The Laplacian of a cube, clamped at its faces.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<uniform> p: Params;

fn at(c: vec3i) -> f32 {
  let q = vec3u(clamp(c, vec3i(0), vec3i(i32(p.n) - 1)));
  return a[(q.z * p.n + q.y) * p.n + q.x];
}

@compute @workgroup_size(8, 4, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let c = vec3i(id);
  b[(id.z * p.n + id.y) * p.n + id.x] =
    at(c + vec3i(1, 0, 0)) + at(c - vec3i(1, 0, 0)) +
    at(c + vec3i(0, 1, 0)) + at(c - vec3i(0, 1, 0)) +
    at(c + vec3i(0, 0, 1)) + at(c - vec3i(0, 0, 1)) - 6 * at(c);
}
