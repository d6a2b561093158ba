// spirv table
struct Body { at: vec3f, hits: u32, speed: vec2f }
struct Sums { total: atomic<u32>, weights: array<f32, 3> }
@group(0) @binding(0) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(1) var<storage, read_write> sums: Sums;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) id: vec3u) {
  bodies[id.x] = bodies[atomicAdd(&sums.total, 1u)];
}
