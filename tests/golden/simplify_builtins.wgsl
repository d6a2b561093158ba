enable f16, subgroups;
@group(0) @binding(0) var<storage, read_write> b: array<f16>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  b[0] = saturate(b[1]) + f16(t > 1) + frexp(b[2]).fract;
  b[3] = subgroupShuffle(b[4], i32(t)) + subgroupBroadcast(b[5], 1);
}
