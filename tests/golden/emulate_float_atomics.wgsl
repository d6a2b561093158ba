struct Totals { @size(8) sum: atomic<f32>, count: atomic<u32> }
@group(0) @binding(0) var<storage, read_write> totals: Totals;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  let before = atomicAdd(&totals.sum, 0.5);
  atomicStore(&totals.sum, atomicLoad(&totals.sum) + before);
  atomicAdd(&totals.count, t);
}
