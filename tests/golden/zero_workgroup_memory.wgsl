struct Shared { flag: atomic<u32>, rows: array<array<f32, 3>, 2> }
var<workgroup> small: Shared;
var<workgroup> large: array<u32, 1000>;

@compute @workgroup_size(4)
fn main() { large[0] = atomicLoad(&small.flag); }
