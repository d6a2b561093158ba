// A workgroup's prefix sum of words, on workgroup memory alone.

struct Thread {
  @builtin(local_invocation_index) index: u32,
}

var<workgroup> running: array<u32, threads>;

fn rank_of(thread: Thread) -> u32 {
  return thread.index;
}

// The sum over lower ranks. A barrier must come between two calls.
fn workgroup_prefix(thread: Thread, rank: u32, value: u32) -> u32 {
  var total = value;
  running[rank] = total;
  for (var distance = 1u; distance < threads; distance *= 2) {
    workgroupBarrier();
    if rank >= distance { total += running[rank - distance]; }
    workgroupBarrier();
    running[rank] = total;
  }
  return total - value;
}
