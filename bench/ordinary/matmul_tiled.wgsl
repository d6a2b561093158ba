// The product of square matrices through tiles in workgroup memory, 4 x 4 elements an invocation.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> p: Params;

var<workgroup> tile_a: array<f32, 1024>;
var<workgroup> tile_b: array<f32, 1024>;

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) lid: vec3u,
  @builtin(workgroup_id) wid: vec3u,
) {
  var sum: array<f32, 16>;
  let t = lid.y * 16 + lid.x;
  for (var k0 = 0u; k0 < p.n; k0 += 16) {
    for (var e = t; e < 1024; e += 256) {
      tile_a[e] = a[(wid.y * 64 + e / 16) * p.n + k0 + e % 16];
      tile_b[e] = b[(k0 + e / 64) * p.n + wid.x * 64 + e % 64];
    }
    workgroupBarrier();
    for (var k = 0u; k < 16; k++) {
      for (var i = 0u; i < 4; i++) {
        for (var j = 0u; j < 4; j++) {
          sum[i * 4 + j] += tile_a[(lid.y * 4 + i) * 16 + k] * tile_b[k * 64 + lid.x * 4 + j];
        }
      }
    }
    workgroupBarrier();
  }
  for (var i = 0u; i < 4; i++) {
    for (var j = 0u; j < 4; j++) {
      c[(id.y * 4 + i) * p.n + id.x * 4 + j] = sum[i * 4 + j];
    }
  }
}
