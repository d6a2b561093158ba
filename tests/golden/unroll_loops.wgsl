var<private> sum: u32;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  for (var i = 1u; i <= 3; i += 2) { sum += i; }
  var s = 4u;
  while s > 1 {
    sum *= s;
    s >>= 1;
  }
  for (var i = 0u; i < 2; i++) { if i == t { break; } }
}
