enable f16;
const x = f32(2);
@group(0) @binding(0) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(1)
fn main() {
  var first = abs(x);
  var second = max(x, x);
  var third = clamp(x, x, x);
  var fourth = x * x;
  b[0] = f32(first);
}
