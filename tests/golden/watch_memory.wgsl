// sanitized
@group(0) @binding(0) var<storage, read> a: array<u32>;
@group(0) @binding(1) var<storage, read_write> b: array<u32>;
var<workgroup> first: u32;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  first = a[t];
  workgroupBarrier();
  b[t] = first;
}
