// spirv interior
var<private> n: vec2i;
var<private> x: f32;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  n = clamp(countLeadingZeros(n), vec2(dot(n, n)), extractBits(n, abs(t), 4));
  x = smoothstep(1, 0, tanh(x));
}
