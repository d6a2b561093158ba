@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  print("{} and {}", t, vec2(true, t == 1));
  assert(t != 3);
}
