// lavapipe
@group(0) @binding(0) var<storage, read_write> a: array<f64>;

@compute @workgroup_size(1) fn main() {
  a[0] = round(a[0]) + trunc(a[1]) + modf(a[2]).fract + f64(round(f32(a[3])));
}
