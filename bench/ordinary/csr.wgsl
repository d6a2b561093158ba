// A matrix in compressed sparse rows times a vector, a row an invocation.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> start: array<u32>;
@group(0) @binding(1) var<storage, read> column: array<u32>;
@group(0) @binding(2) var<storage, read> value: array<f32>;
@group(0) @binding(3) var<storage, read> x: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<f32>;
@group(0) @binding(5) var<uniform> p: Params;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.n { return; }
  var sum = 0.0;
  for (var k = start[id.x]; k < start[id.x + 1]; k++) {
    sum += value[k] * x[column[k]];
  }
  y[id.x] = sum;
}
