// spirv
@group(0) @binding(0) var<storage, read_write> out: array<vec2f>;

fn sums(a: f32, b: f32, v: vec2f, i: i32) -> vec2f {
  let rounded = a * b;
  var sum = rounded + a;
  sum += a * b;
  sum = a * a - b * sum;
  sum = -(a * b) + sum;
  sum -= 2 * f32(i * i + i);
  return v * sum + (vec2f(a * sum, a) - b);
}

fn builtins(m: mat2x2f, v: vec2f) -> vec2f {
  return mix(m * v, v * m, dot(v, v) + length(v.x));
}

@compute @workgroup_size(1)
fn main() {
  out[0] = builtins(mat2x2f(out[1], out[2]), sums(1, 2, out[3], 3));
}
