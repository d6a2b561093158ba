// Shape: merged box
@group(0) @binding(0) var<storage, read_write> b: array<u32>;

@compute @workgroup_size(4, 2)
fn main(@builtin(workgroup_index) group: u32, @builtin(local_invocation_index) t: u32) {
  b[group] = t;
}
