// The scatter of sort.wgsl for any device. It sorts a tile 4 bits at a time, with a set of counters
// for each thread.

// In turn the tile's words, and 16 counters of 16 bits for each thread.
var<workgroup> words: array<u32, tile + tile / 32>;
// For each digit, its place in the result less its place in the tile.
var<workgroup> moves: array<u32, 256>;

// Sends each word to its place in the tile, and takes words back by runs or by rows.
fn exchange(own: ptr<function, Items>, places: ptr<function, Items>, rank: u32, by_rows: bool) {
  workgroupBarrier();
  for (var k = 0u; k < items; k++) { words[spread(places[k])] = own[k]; }
  workgroupBarrier();
  for (var k = 0u; k < items; k++) {
    own[k] = words[spread(select(rank * items + k, k * threads + rank, by_rows))];
  }
}

fn row_places(rank: u32) -> Items {
  var places: Items;
  for (var k = 0u; k < items; k++) { places[k] = k * threads + rank; }
  return places;
}

// The places that sort a tile, held by runs, by 4 bits of the digit.
fn sorted_places(own: ptr<function, Items>, thread: Thread, rank: u32, shift: u32) -> Items {
  workgroupBarrier();
  for (var row = 0u; row < 8; row++) { words[spread(row * threads + rank)] = 0u; }
  var places: Items;
  for (var k = 0u; k < items; k++) {
    let nibble = (digit_of(own[k]) >> shift) & 15;
    let at = spread(nibble % 8 * threads + rank);
    places[k] = words[at];
    words[at] = places[k] + (1u << (nibble / 8 * 16));
  }
  workgroupBarrier();

  var counters: array<u32, 8>;
  var total = 0u;
  for (var i = 0u; i < 8; i++) {
    counters[i] = total;
    total += words[spread(rank * 8 + i)];
  }
  let before = workgroup_prefix(thread, rank, total);
  for (var i = 0u; i < 8; i++) { words[spread(rank * 8 + i)] = before + counters[i]; }
  if rank == threads - 1 { moves[0] = before + total; }
  workgroupBarrier();

  // The high halves count the nibbles from 8 up, which come after all of the low halves'.
  let low_total = moves[0] << 16;
  for (var k = 0u; k < items; k++) {
    let nibble = (digit_of(own[k]) >> shift) & 15;
    let both = places[k] + words[spread(nibble % 8 * threads + rank)] + low_total;
    places[k] = (both >> (nibble / 8 * 16)) & 0xffff;
  }
  return places;
}

// Sorts a tile that is held by rows, and gives each word's place in the destination.
fn sort_tile(own: ptr<function, Items>, carried: ptr<function, Items>, carries: bool,
             thread: Thread, rank: u32, group: u32, groups: u32) -> Items {
  var places = row_places(rank);
  exchange(own, &places, rank, false);
  if carries { exchange(carried, &places, rank, false); }
  places = sorted_places(own, thread, rank, 0);
  exchange(own, &places, rank, false);
  if carries { exchange(carried, &places, rank, false); }
  places = sorted_places(own, thread, rank, 4);
  if carries { exchange(carried, &places, rank, true); }
  exchange(own, &places, rank, true);

  for (var k = 0u; k < digits_a_thread; k++) {
    moves[k * threads + rank] = starts[(k * threads + rank) * groups + group] - digit.first;
  }
  workgroupBarrier();
  for (var k = 0u; k < items; k++) {
    let at = k * threads + rank;
    if digit_of(words[spread(max(at, 1) - 1)]) != digit_of(own[k]) { moves[digit_of(own[k])] -= at; }
  }
  workgroupBarrier();
  // The padding goes past the end of the array.
  for (var k = 0u; k < items; k++) { places[k] = moves[digit_of(own[k])] + k * threads + rank; }
  return places;
}

@compute @workgroup_size(threads)
fn scatter_keys(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
                thread: Thread) {
  let rank = rank_of(thread) % threads;
  var own = load_keys(group.x, rank);
  var nothing: Items;
  var places = sort_tile(&own, &nothing, false, thread, rank, group.x, groups.x);
  for (var k = 0u; k < items; k++) { sorted_keys[places[k]] = own[k]; }
}

@compute @workgroup_size(threads)
fn scatter_pairs(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
                 thread: Thread) {
  let rank = rank_of(thread) % threads;
  var own = load_keys(group.x, rank);
  var carried: Items;
  for (var k = 0u; k < items; k++) { carried[k] = values[group.x * tile + k * threads + rank]; }
  var places = sort_tile(&own, &carried, true, thread, rank, group.x, groups.x);
  for (var k = 0u; k < items; k++) {
    sorted_keys[places[k]] = own[k];
    sorted_values[places[k]] = carried[k];
  }
}
