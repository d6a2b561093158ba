// Adds each value to the total that its index names.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> value: array<f32>;
@group(0) @binding(1) var<storage, read> at: array<u32>;
@group(0) @binding(2) var<storage, read_write> totals: array<atomic<f32>>;
@group(0) @binding(3) var<uniform> p: Params;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.n { return; }
  atomicAdd(&totals[at[id.x]], value[id.x]);
}
