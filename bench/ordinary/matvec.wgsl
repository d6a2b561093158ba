// A dense matrix times a vector, a row an invocation.

struct Params { rows: u32, columns: u32 }

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;
@group(0) @binding(3) var<uniform> p: Params;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.rows { return; }
  var sum = 0.0;
  for (var j = 0u; j < p.columns; j++) {
    sum += a[id.x * p.columns + j] * x[j];
  }
  y[id.x] = sum;
}
