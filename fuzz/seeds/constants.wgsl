enable f16;
struct Pair { first: i32, second: vec2f }
const one = 1;
const table = array(vec2(1, 2), vec2(3, one));
const pair = Pair(abs(-2), vec2(0.5, sqrt(2.0)));
const turn = mat2x2(0, 1, -1, 0) * mat2x2f();
const_assert all(table[1] > vec2(0)) || false;
var<private> start = array<f32, one + 1>(pair.second.x, f32(7u % 4u));
@group(0) @binding(0) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(one << 2)
fn main(@builtin(local_invocation_index) i: u32) {
  const bits = bitcast<u32>(1.0f) >> 23;
  b[i] = f32(table[i].y) + turn[1][i] + start[i] + f32(bits) + f32(clamp(3, 1, 2));
}
