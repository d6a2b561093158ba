// A reduction is `reduce` again and again. A scan reduces, scans the tiles' totals, and then adds
// what comes before each tile to the sums within it. look_back.wgsl does it in one pass.
//
// `rank % threads` is the rank. Written so, it lets quire prove that a tile stays in its window.

@group(0) @binding(0) var<storage, read> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<u32>;
@group(0) @binding(2) var<storage, read> before_tile: array<u32>;
@group(0) @binding(3) var<uniform> inclusive: u32;

@compute @workgroup_size(threads)
fn reduce(@builtin(workgroup_id) group: vec3u, thread: Thread) {
  let rank = rank_of(thread) % threads;
  var value = T();
  for (var k = 0u; k < items; k++) {
    let i = group.x * tile + k * threads + rank;
    value = combine(value, select(T(), lift(source[i]), i < arrayLength(&source)));
  }
  let total = workgroup_reduce(thread, rank, value);
  if rank == 0 { result[group.x] = lower(total); }
}

var<workgroup> words: array<T, tile + tile / 32>;

fn load_tile(group: u32, rank: u32) -> Items {
  var own: Items;
  for (var k = 0u; k < items; k++) { own[k] = lift(source[group * tile + k * threads + rank]); }
  return own;
}

// Leaves the sums within the tile in `words`, and gives the sum through the thread's own. Memory is
// read and written by rows of threads, and summed by each thread's own run.
fn scan_tile(own: ptr<function, Items>, thread: Thread, rank: u32) -> T {
  for (var k = 0u; k < items; k++) { words[spread(k * threads) + spread(rank)] = own[k]; }
  workgroupBarrier();

  var total = T();
  for (var k = 0u; k < items; k++) {
    let through = total + words[spread(rank * items) + k];
    own[k] = select(total, through, inclusive != 0);
    total = through;
  }
  let before = workgroup_prefix(thread, rank, total);
  for (var k = 0u; k < items; k++) { words[spread(rank * items) + k] = before + own[k]; }
  return before + total;
}

fn store_tile(group: u32, rank: u32, before: T) {
  for (var k = 0u; k < items; k++) {
    let within = words[spread(k * threads) + spread(rank)];
    result[group * tile + k * threads + rank] = bitcast<u32>(before + within);
  }
}

@compute @workgroup_size(threads)
fn scan(@builtin(workgroup_id) group: vec3u, thread: Thread) {
  let rank = rank_of(thread) % threads;
  var own = load_tile(group.x, rank);
  let before = bitcast<T>(before_tile[group.x]);
  scan_tile(&own, thread, rank);
  workgroupBarrier();
  store_tile(group.x, rank, before);
}
