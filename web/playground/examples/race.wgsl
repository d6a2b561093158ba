@group(0) @binding(0) var<storage, read_write> x: array<f32>;

var<workgroup> tile: array<f32, 64>;

// Reverses each run of 64 numbers.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u,
        @builtin(local_invocation_index) i: u32) {
  tile[i] = x[id.x];
  // workgroupBarrier();
  x[id.x] = tile[63 - i];
}
