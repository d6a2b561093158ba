// The softmax of each row, scaled to a mean of one. A workgroup takes a row.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> p: Params;

var<workgroup> part: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_id) lid: vec3u, @builtin(workgroup_id) wid: vec3u) {
  let t = lid.x;
  let row = wid.x * p.n;

  var v = -1e30f;
  for (var i = t; i < p.n; i += 256) { v = max(v, x[row + i]); }
  part[t] = v;
  workgroupBarrier();
  for (var s = 128u; s > 0; s >>= 1) {
    if t < s { part[t] = max(part[t], part[t + s]); }
    workgroupBarrier();
  }
  let top = part[0];
  workgroupBarrier();

  v = 0;
  for (var i = t; i < p.n; i += 256) { v += exp(x[row + i] - top); }
  part[t] = v;
  workgroupBarrier();
  for (var s = 128u; s > 0; s >>= 1) {
    if t < s { part[t] = part[t] + part[t + s]; }
    workgroupBarrier();
  }
  let mean = part[0] / f32(p.n);

  for (var i = t; i < p.n; i += 256) { y[row + i] = exp(x[row + i] - top) / mean; }
}
