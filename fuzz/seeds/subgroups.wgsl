enable f16, subgroups;
struct Ids { @builtin(subgroup_invocation_id) lane: u32, @builtin(global_invocation_id) id: vec3u }
@group(0) @binding(0) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(32)
fn main(ids: Ids, @builtin(subgroup_size) size: u32) {
  let x = b[ids.id.x];
  b[ids.lane] = subgroupAdd(x) + subgroupShuffle(x, size - 1) + subgroupBroadcast(x, 1u) + quadSwapX(x);
  if subgroupElect() && subgroupAny(x > 0) { b[subgroupBallot(true).x] = subgroupMax(x); }
}
