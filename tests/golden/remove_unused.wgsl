@group(0) @binding(0) var<storage, read_write> b: array<u32>;
fn one() -> u32 { return 1; }

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  let unused = t * 2 + one();
  let nowhere = &b[t];
  _ = b[t + 1];
}
