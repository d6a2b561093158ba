// Workgroup-wide operations on workgroup memory alone.

struct Thread {
  @builtin(local_invocation_index) index: u32,
}

var<workgroup> running: array<T, threads>;

fn rank_of(thread: Thread) -> u32 {
  return thread.index;
}

fn accumulate(rank: u32, value: T) {
  var total = value;
  running[rank] = total;
  for (var distance = 1u; distance < threads; distance *= 2) {
    workgroupBarrier();
    if rank >= distance { total = combine(running[rank - distance], total); }
    workgroupBarrier();
    running[rank] = total;
  }
  workgroupBarrier();
}

// Only for rank 0.
fn workgroup_reduce(thread: Thread, rank: u32, value: T) -> T {
  accumulate(rank, value);
  return running[threads - 1];
}

// The sum over lower ranks. A barrier must come between two calls.
fn workgroup_prefix(thread: Thread, rank: u32, value: T) -> T {
  accumulate(rank, value);
  return select(running[max(rank, 1) - 1], T(), rank == 0);
}
