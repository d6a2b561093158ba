// spirv checked
var<private> sum: u32;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) n: u32) {
  for (var down = n - 1; down < n; down--) { sum += down; }
  for (var up = n + 1; n < up; up++) { sum += up; }
  for (var plain = n; plain > 0; plain--) { sum += plain; }
}
