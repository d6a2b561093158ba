@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  let c = t == 0;
  if c {}
  else if c {} else if c {} else if c {} else if c {} else if c {} else if c {} else if c {}
  else if c {} else if c {} else if c {} else if c {} else if c {} else if c {} else if c {}
  else if c {} else if c {} else if c {} else if c {} else if c {} else if c {} else if c {}
  else if c {} else if c {} else if c {} else if c {} else if c {} else if c {} else if c {}
  else if c {} else if c {} else if c {} else if c {} else if c {} else if c {} else if c {}
  else if c {} else if c {} else if c {} else if c {} else if c {} else if c {} else if c {}
  else if c {} else if c {} else if c {} else if c {} else if c {} else if c {} else if c {}
}
