@group(0) @binding(0) var<storage, read_write> b: array<vec3f>;
override gain = 2.0;
const weights = array(1, 2, 4);

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  let half = gain / 4;
  for (var k = 0; k < 3 && b[k].x > 0; k++) {
    b[t].zx *= half * f32(weights[k]);
  }
}
