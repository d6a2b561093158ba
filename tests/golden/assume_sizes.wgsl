// spirv checked tailored
struct Params { radius: i32, size: vec2u, scale: f32 }
@group(0) @binding(0) var<uniform> p: Params;
@group(0) @binding(1) var<storage, read_write> a: array<f32>;

@compute @workgroup_size(64)
fn main() {
  let size = p.size;
  for (var k = -p.radius; k <= p.radius; k++) { a[k] *= p.scale; }
  a[size.x + arrayLength(&a)] = 1;
}
