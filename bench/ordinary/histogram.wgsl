// A histogram that each of 2,048 workgroups first counts in its own memory.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> p: Params;

var<workgroup> mine: array<atomic<u32>, 256>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) lid: vec3u) {
  for (var i = id.x; i < p.n; i += 2048 * 256) {
    atomicAdd(&mine[u32(x[i] * 255)], 1);
  }
  workgroupBarrier();
  atomicAdd(&bins[lid.x], atomicLoad(&mine[lid.x]));
}
