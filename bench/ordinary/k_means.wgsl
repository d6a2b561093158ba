// The nearest of `k` centres to each point.

struct Params { n: u32, k: u32, axes: u32 }

@group(0) @binding(0) var<storage, read> points: array<f32>;
@group(0) @binding(1) var<storage, read> centres: array<f32>;
@group(0) @binding(2) var<storage, read_write> nearest: array<u32>;
@group(0) @binding(3) var<uniform> p: Params;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.n { return; }
  var best = 0u;
  var least = 1e30f;
  for (var c = 0u; c < p.k; c++) {
    var squares = 0.0;
    for (var a = 0u; a < p.axes; a++) {
      let d = points[id.x * p.axes + a] - centres[c * p.axes + a];
      squares += d * d;
    }
    if squares < least {
      least = squares;
      best = c;
    }
  }
  nearest[id.x] = best;
}
