// Shape: box
enable subgroups;
struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u }
struct Shared { flag: atomic<u32>, rows: array<array<f32, 8>, 3> }
@group(0) @binding(0) var<storage, read> a: array<u32>;
var<workgroup> common_state: Shared;
const one = bitcast<f32>(0x3f800000u);

fn first_odd(start: u32) -> u32 {
  loop { return start | 1u; }
}

@compute @workgroup_size(8, 2)
fn main(ids: Ids) {
  // Uniform before rewriting, so Tint must find it uniform afterwards.
  if a[ids.group.x] >= arrayLength(&a) + ids.groups.y { return; }
  workgroupBarrier();
  let elected = subgroupElect();
  for (var k = 0u; k < 2u; k++) { common_state.rows[k][first_odd(k)] = select(0.0, one, elected); }
}
