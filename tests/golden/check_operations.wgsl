// sanitized
@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  var local: array<u32, 3>;
  local[t] = local[2] / 2 % t;
}
