// Shape: paged checked
struct Body { m: mat2x2f, hits: array<atomic<u32>, 2> }
struct World { count: atomic<u32>, bodies: array<Body> }
@group(3) @binding(7) var<storage, read_write> world: World;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) n: u32) {
  world.bodies[i32(n) - 1].m[n].y = 1.0;
  let won = atomicCompareExchangeWeak(&world.bodies[n].hits[1], 0u, n).exchanged;
  atomicAdd(&world.count, u32(won));
}
