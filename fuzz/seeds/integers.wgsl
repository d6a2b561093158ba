enable f16;
@group(0) @binding(0) var<storage, read_write> b: array<u32>;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
  let x = b[i];
  let y = b[i + 1];
  b[i] = u32(x / y) ^ u32(x % y) ^ u32(x << 3) ^ u32(min(x, y)) ^ u32(dot(vec2(x), vec2(y)));
  b[y] -= select(x, y, x < y && b[x] != 0);
}
