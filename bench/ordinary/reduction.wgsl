// The sum of each 256 elements, by a tree in workgroup memory.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<uniform> p: Params;

var<workgroup> part: array<f32, 256>;

@compute @workgroup_size(256)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) lid: vec3u,
  @builtin(workgroup_id) wid: vec3u,
) {
  var v = 0.0;
  if id.x < p.n { v = x[id.x]; }
  part[lid.x] = v;
  workgroupBarrier();
  for (var s = 128u; s > 0; s /= 2) {
    if lid.x < s { part[lid.x] += part[lid.x + s]; }
    workgroupBarrier();
  }
  if lid.x == 0 { sums[wid.x] = part[0]; }
}
