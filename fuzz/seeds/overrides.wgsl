enable f16;
@id(4) override n: u32 = 4;
override twice = n * 2 + max(n, 1);
override gain: f32 = cosh(f32(n));
override flip = false;
var<workgroup> tile: array<f32, twice>;
var<private> scale = vec2(gain, 1);
@group(0) @binding(0) var<storage, read_write> b: array<f32>;
@compute @workgroup_size(n, 2)
fn main(@builtin(local_invocation_index) i: u32) {
  tile[i] = b[i / n] * scale.x;
  workgroupBarrier();
  b[i] = select(tile[twice - 1], -gain, flip);
}
