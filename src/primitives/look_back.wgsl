// A prefix sum of words that reads its input once. Each tile publishes its own total, adds up those
// of the tiles before it until it meets a running total, and then publishes that too.
//
// Nothing says that an earlier workgroup has started, or that it will run while this one waits. So
// after `patience` looks in vain, a tile works out the totals that it lacks from the source. Sums
// of integers are the same in any order, so it makes no difference who does.

@group(0) @binding(0) var<storage, read> source: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> result: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> grand_total: u32;
@group(0) @binding(3) var<uniform> inclusive: u32;
// Two words for each tile, zero at first.
@group(0) @binding(4) var<storage, read_write> notes: array<atomic<u32>>;
// The source again, so that quire can still prove that `source` is read in range.
@group(0) @binding(5) var<storage, read> any_tile: array<vec4u>;

// How often a tile looks for a note that is not there, before it does without.
override patience = 64u;

// Of four words: in a tile, and in a thread.
const quads = tile / 4;
const rows = items / 4;

fn running_sums(quad: vec4u) -> vec4u {
  let one = lift(quad.x, 0);
  let two = one + lift(quad.y, 0);
  let three = two + lift(quad.z, 0);
  return vec4u(one, two, three, three + lift(quad.w, 0));
}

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
  for (var i = thread.lane; i < quads; i += thread.lanes) {
    total += running_sums(any_tile[group * quads + i]).w;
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

var<workgroup> before_tile: u32;

// A subgroup holds consecutive quads, a row at a time.
@compute @workgroup_size(threads) @diagnostic(off, subgroup_uniformity)
fn scan_once(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
             thread: Thread) {
  let rank = rank_of(thread) % threads;
  let first = (rank - thread.lane) * rows + thread.lane;
  var own: array<vec4u, rows>;
  for (var k = 0u; k < rows; k++) {
    own[k] = running_sums(source[group.x * quads + (first + k * thread.lanes) % quads]);
  }
  var total = 0u;
  for (var k = 0u; k < rows; k++) { total += own[k].w; }
  let within = workgroup_prefix(thread, rank, total);
  if rank >= threads - thread.lanes {
    let tile_total = subgroupShuffle(within + total, thread.lanes - 1);
    let found = look_back(group.x, thread, tile_total);
    if thread.lane == 0 {
      before_tile = found;
      if group.x == groups.x - 1 { grand_total = found + tile_total; }
    }
  }
  workgroupBarrier();

  var before_row = before_tile + subgroupBroadcastFirst(within);
  for (var k = 0u; k < rows; k++) {
    let through = before_row + subgroupInclusiveAdd(own[k].w);
    let sums = select(vec4u(0, own[k].xyz), own[k], inclusive != 0) + (through - own[k].w);
    result[group.x * quads + (first + k * thread.lanes) % quads] = sums;
    before_row = subgroupShuffle(through, thread.lanes - 1);
  }
}
