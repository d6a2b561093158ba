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

@compute @workgroup_size(threads)
fn scan(@builtin(workgroup_id) group: vec3u, thread: Thread) {
  // Memory is read and written by rows of threads, and summed by each thread's own run.
  let rank = rank_of(thread) % threads;
  var own: array<T, items>;
  for (var k = 0u; k < items; k++) { own[k] = lift(source[group.x * tile + k * threads + rank]); }
  let carried = bitcast<T>(before_tile[group.x]);
  for (var k = 0u; k < items; k++) { words[spread(k * threads + rank)] = own[k]; }
  workgroupBarrier();

  var total = T();
  for (var k = 0u; k < items; k++) {
    let through = total + words[spread(rank * items + k)];
    own[k] = select(total, through, inclusive != 0);
    total = through;
  }
  let before = workgroup_prefix(thread, rank, total);
  for (var k = 0u; k < items; k++) { words[spread(rank * items + k)] = carried + (before + own[k]); }
  workgroupBarrier();

  for (var k = 0u; k < items; k++) {
    result[group.x * tile + k * threads + rank] = bitcast<u32>(words[spread(k * threads + rank)]);
  }
}
