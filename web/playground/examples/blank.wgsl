@group(0) @binding(0) var<storage, read_write> z: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  z[id.x] = sqrt(f32(id.x));
}
