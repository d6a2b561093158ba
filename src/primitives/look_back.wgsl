// A scan of integers that reads its input once. Each tile publishes its own total, adds up those of
// the tiles before it until it meets a running total, and then publishes that too.
//
// Nothing says that an earlier workgroup has started, or that it will run while this one waits. So
// after `patience` looks in vain, a tile works out the totals that it lacks from the source. Sums
// of integers are the same in any order, so it makes no difference who does.

// Two words for each tile, zero at first.
@group(1) @binding(0) var<storage, read_write> notes: array<atomic<u32>>;
// The source again, so that quire can still prove that `source` is read in range.
@group(1) @binding(1) var<storage, read> any_tile: array<u32>;

// A later kind replaces an earlier one.
const silent = 0u;
const own_total = 1u;
const running_total = 2u;

struct Note {
  kind: u32,
  value: u32,
}

// Atomics order nothing but themselves, so each half of the value travels with the kind.
fn publish(group: u32, thread: Thread, note: Note) {
  if thread.lane < 2 {
    let half = (note.value >> (16 * thread.lane)) & 0xffff;
    atomicMax(&notes[2 * group + thread.lane], (note.kind << 16) | half);
  }
}

fn note_of(group: u32) -> Note {
  let low = atomicLoad(&notes[2 * group]);
  let high = atomicLoad(&notes[2 * group + 1]);
  return Note(select(silent, low >> 16, low >> 16 == high >> 16), (high << 16) | (low & 0xffff));
}

@diagnostic(off, subgroup_uniformity)
fn total_of(group: u32, thread: Thread) -> u32 {
  var total = 0u;
  for (var i = thread.lane; i < tile; i += 8 * thread.lanes) {
    for (var k = 0u; k < 8; k++) { total += lift(any_tile[group * tile + i + k * thread.lanes]); }
  }
  return subgroupAdd(total);
}

// The sum of all the tiles before `group`. One whole subgroup calls it, and each lane reads a note.
@diagnostic(off, subgroup_uniformity)
fn look_back(group: u32, thread: Thread, total: u32) -> u32 {
  publish(group, thread, Note(own_total, total));
  var before = 0u;
  // The tiles from here on are in `before`.
  var end = group;
  var waits = 0u;
  loop {
    var note = Note(running_total, 0);
    if thread.lane < end { note = note_of(end - 1 - thread.lane); }
    let gap = subgroupMin(select(thread.lanes, thread.lane, note.kind == silent));
    let last = subgroupMin(select(thread.lanes, thread.lane, note.kind == running_total));
    before += subgroupAdd(select(0, note.value, thread.lane < min(gap, last + 1)));
    if last < gap { break; }
    if gap > 0 {
      end -= gap;
    } else if waits < patience {
      waits++;
    } else {
      end--;
      let missing = total_of(end, thread);
      publish(end, thread, Note(own_total, missing));
      before += missing;
    }
  }
  publish(group, thread, Note(running_total, before + total));
  return before;
}

var<workgroup> carried: u32;

@compute @workgroup_size(threads) @diagnostic(off, subgroup_uniformity)
fn scan_once(@builtin(workgroup_id) group: vec3u, thread: Thread) {
  let rank = rank_of(thread) % threads;
  var own = load_tile(group.x, rank);
  let through = scan_tile(&own, thread, rank);
  if rank >= threads - thread.lanes {
    let before = look_back(group.x, thread, subgroupShuffle(through, thread.lanes - 1));
    if thread.lane == 0 { carried = before; }
  }
  workgroupBarrier();
  store_tile(group.x, rank, carried);
}
