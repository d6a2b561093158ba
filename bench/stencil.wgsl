@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let n = groups.x * 16;
  if id.x == 0 || id.y == 0 || id.x == n - 1 || id.y == n - 1 { return; }
  let i = id.y * n + id.x;
  b[i] = a[i - n] + a[i - 1] + a[i + 1] + a[i + n] - 4.0 * a[i];
}
