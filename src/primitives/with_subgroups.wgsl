// A workgroup's prefix sum of words, on subgroups of any width.

struct Thread {
  @builtin(subgroup_invocation_id) lane: u32,
  @builtin(subgroup_size) lanes: u32,
}

var<workgroup> arrived: atomic<u32>;
// A subgroup has at least 4 lanes.
var<workgroup> by_subgroup: array<u32, threads / 4>;

// Numbers the threads so that a subgroup's are consecutive, which WGSL does not promise of
// local_invocation_index.
fn rank_of(thread: Thread) -> u32 {
  var first = 0u;
  if thread.lane == 0 { first = atomicAdd(&arrived, thread.lanes); }
  return subgroupBroadcastFirst(first) + thread.lane;
}

// The sum over lower ranks. A barrier must come between two calls.
fn workgroup_prefix(thread: Thread, rank: u32, value: u32) -> u32 {
  let within = subgroupExclusiveAdd(value);
  let total = subgroupAdd(value);
  let subgroup = rank >> firstTrailingBit(thread.lanes);
  if thread.lane == 0 { by_subgroup[subgroup] = total; }
  workgroupBarrier();
  var before = 0u;
  for (var i = thread.lane; i < subgroup; i += thread.lanes) { before += by_subgroup[i]; }
  return subgroupAdd(before) + within;
}
