enable f16;
@group(0) @binding(0) var<uniform> m: mat3x3f;
@group(0) @binding(1) var<storage, read_write> b: array<vec3f>;
@compute @workgroup_size(4, 2)
fn main(@builtin(workgroup_id) g: vec3u, @builtin(num_workgroups) n: vec3u) {
  var v = b[g.x];
  v[n.y] = length(v) + determinant(m);
  b[g.x] = vec3f(normalize(v)) + vec3f(cross(v, v.zyx)) + transpose(m)[g.y] * m + mix(v, v, v);
  b[g.y].y = f32(frexp(v).exp.x) + modf(v.x).fract + ldexp(v.y, 2);
}
