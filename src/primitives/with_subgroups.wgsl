// Workgroup-wide operations on subgroups of any width.

struct Thread {
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_size) lanes: u32,
}

var<workgroup> arrived: atomic<u32>;
// A subgroup has at least 4 lanes.
var<workgroup> by_subgroup: array<T, threads / 4>;

// Numbers the threads so that a subgroup's are consecutive, which WGSL does not promise of
// local_invocation_index.
fn rank_of(thread: Thread) -> u32 {
  var first = 0u;
  if thread.lane == 0 { first = atomicAdd(&arrived, thread.lanes); }
  return subgroupBroadcastFirst(first) + thread.lane;
}

fn share(thread: Thread, rank: u32, total: T) {
  if thread.lane == 0 { by_subgroup[rank >> firstTrailingBit(thread.lanes)] = total; }
  workgroupBarrier();
}

// Only for rank 0.
fn workgroup_reduce(thread: Thread, rank: u32, value: T) -> T {
  if takes_max { share(thread, rank, subgroupMax(value)); } else { share(thread, rank, subgroupAdd(value)); }
  var total = T();
  if rank == 0 {
    for (var i = 0u; i * thread.lanes < threads; i++) { total = combine(total, by_subgroup[i]); }
  }
  return total;
}

// The sum over lower ranks. A barrier must come between two calls.
fn workgroup_prefix(thread: Thread, rank: u32, value: T) -> T {
  let within = subgroupExclusiveAdd(value);
  share(thread, rank, subgroupAdd(value));
  var before = T();
  for (var i = thread.lane; i < (rank >> firstTrailingBit(thread.lanes)); i += thread.lanes) {
    before += by_subgroup[i];
  }
  return subgroupAdd(before) + within;
}
