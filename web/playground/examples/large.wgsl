@group(0) @binding(0) var<storage, read_write> z: array<f32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let t = f32(id.x) / f32(arrayLength(&z));
  z[id.x] = sin(60.0 * t * t) * (1.0 - t);
}
