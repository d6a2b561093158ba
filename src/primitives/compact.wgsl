@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read> flags: array<u32>;
// How many flags are set, up to and including each.
@group(0) @binding(2) var<storage, read> counts: array<u32>;
// The part of the result from `first` on. Writes outside it are dropped.
@group(0) @binding(3) var<storage, read_write> kept: array<u32>;
@group(0) @binding(4) var<uniform> first: u32;

@compute @workgroup_size(threads)
fn compact(@builtin(global_invocation_id) id: vec3u) {
  if flags[id.x] != 0 { kept[counts[id.x] - 1 - first] = values[id.x]; }
}
