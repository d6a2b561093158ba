struct Bins { total: atomic<i32>, @align(16) each: array<array<atomic<u32>, 2>> }
@group(1) @binding(2) var<storage, read_write> bins: Bins;
var<workgroup> near: array<atomic<u32>, 4>;
var<workgroup> flag: u32;
@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) i: u32) {
  atomicMax(&near[i % 4], i);
  storageBarrier();
  let swapped = atomicCompareExchangeWeak(&bins.each[i][1], 0, workgroupUniformLoad(&flag));
  if swapped.exchanged { atomicSub(&bins.total, 1); }
  atomicStore(&bins.each[swapped.old_value][i], workgroupUniformLoad(&near[0]));
}
