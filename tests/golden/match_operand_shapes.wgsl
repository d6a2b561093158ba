// spirv interior
var<private> m: mat2x2f;
var<private> n: i64;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  m = 2 * m - m;
  m[0] += f32(bool(t));
  n = i64(t);
}
