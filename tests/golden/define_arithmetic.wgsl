@group(0) @binding(0) var<storage, read_write> b: array<i32>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  b[0] = b[1] / b[2] + b[3] / 7 + b[4] % 7;
  b[5] = (b[6] << t) + (b[7] >> 3) + i32(f32(t) * 1e9);
}
