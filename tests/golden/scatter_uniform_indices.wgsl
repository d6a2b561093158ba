// spirv lavapipe interior
@group(0) @binding(0) var<storage, read_write> next: array<u32>;

@compute @workgroup_size(1)
fn main() {
  next[0] = next[next[1]];
}
