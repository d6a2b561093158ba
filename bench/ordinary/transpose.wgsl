// The transpose of a square matrix, through a padded tile.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<uniform> p: Params;

var<workgroup> tile: array<array<f32, 17>, 16>;

@compute @workgroup_size(16, 16)
fn main(
  @builtin(global_invocation_id) id: vec3u,
  @builtin(local_invocation_id) lid: vec3u,
  @builtin(workgroup_id) wid: vec3u,
) {
  tile[lid.y][lid.x] = a[id.y * p.n + id.x];
  workgroupBarrier();
  b[(wid.x * 16 + lid.y) * p.n + wid.y * 16 + lid.x] = tile[lid.x][lid.y];
}
