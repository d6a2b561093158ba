// spirv
@group(0) @binding(0) var<storage, read> start: array<u32>;
@group(0) @binding(1) var<storage, read> column: array<u32>;
@group(0) @binding(2) var<storage, read> x: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> y: array<vec4f>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) row: u32) {
  // Its loads fill so many registers that there is one stage, of two turns.
  for (var k = start[row]; k < start[row + 1]; k++) {
    if k == row { continue; }
    y[k] += x[column[k]] * x[k];
  }
  for (var k = 0u; k < start[0]; k++) { y[k].x = f32(column[k]); workgroupBarrier(); }
}
