enable f16, subgroups;
@group(0) @binding(0) var<storage, read_write> b: array<u32>;
var<workgroup> count: atomic<u32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  b[0] = bitcast<u32>(vec2h(f16(t))) + u32(subgroupElect()) + workgroupUniformLoad(&count);
}
