// Brings each row to a mean of zero and a variance of one, then scales and shifts it.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read> gain: array<f32>;
@group(0) @binding(2) var<storage, read> bias: array<f32>;
@group(0) @binding(3) var<storage, read_write> y: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

var<workgroup> part: array<f32, 128>;

fn workgroup_sum(t: u32, v: f32) -> f32 {
  part[t] = v;
  workgroupBarrier();
  for (var s = 64u; s > 0; s >>= 1) {
    if t < s { part[t] += part[t + s]; }
    workgroupBarrier();
  }
  let total = part[0];
  workgroupBarrier();
  return total;
}

@compute @workgroup_size(128)
fn main(@builtin(local_invocation_id) lid: vec3u, @builtin(workgroup_id) wid: vec3u) {
  let t = lid.x;
  let row = wid.x * p.n;

  var sum = 0.0;
  for (var i = t; i < p.n; i += 128) { sum += x[row + i]; }
  let mean = workgroup_sum(t, sum) / f32(p.n);

  var squares = 0.0;
  for (var i = t; i < p.n; i += 128) {
    let d = x[row + i] - mean;
    squares += d * d;
  }
  let scale = inverseSqrt(workgroup_sum(t, squares) / f32(p.n) + 1e-5);

  for (var i = t; i < p.n; i += 128) {
    y[row + i] = (x[row + i] - mean) * scale * gain[i] + bias[i];
  }
}
