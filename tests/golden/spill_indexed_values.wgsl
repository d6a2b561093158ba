// spirv interior
const digits = array(array(3, 1), array(4, 1));
var<private> n: i32;

fn pick(given: array<i32, 2>, i: u32) -> i32 { return given[i]; }

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  let made = array(n, 2);
  while n < 9 { n += made[t] + digits[t][n]; }
  n = pick(made, t);
}
