// spirv checked
@group(0) @binding(0) var<uniform> n: u32;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read_write> b: array<f32>;

@compute @workgroup_size(64)
fn main() {
  b[0] = sqrt(a[n]) / f32(n);
  b[1] = f32(n) / 4;
  for (var k = 2; k < 3; k++) { b[k] = exp(f32(k)); }
}
