// The scatter of sort.wgsl for subgroups that have a barrier. It sorts a tile by the whole digit at
// once: a key's place follows from how many before it have the same digit, which ballots tell.
//
// A squad is a subgroup, or 32 lanes of a wider one. It holds consecutive keys, a row at a time. A
// team is 32 threads that share a set of counters, so squads that are narrower take turns.

const teams = threads / 32;

// Workgroup memory limits how many tiles are resident, so the sorted tile passes through it a part
// at a time.
const part_rows = 8u;
const part = threads * part_rows;

alias Part = array<u32, part_rows>;

// By team and then by digit, how many keys there are, and next where they start. Later a part.
var<workgroup> words: array<u32, part>;
// For each digit, its place in the result less its place in the tile.
var<workgroup> moves: array<u32, 256>;

// Where in the tile the key is that a thread holds in `row`. Callers add `% tile`, for quire's proof.
fn held(rank: u32, width: u32, row: u32) -> u32 {
  let lane = rank & (width - 1);
  return (rank - lane) * items + lane + row * width;
}

// The lanes of the squad that have the same digit.
fn peers_of(own_digit: u32, thread: Thread, width: u32) -> u32 {
  var others = 0u;
  for (var bit = 0u; bit < 8; bit++) {
    let is_set = (own_digit & (1u << bit)) != 0;
    let ballot = subgroupBallot(is_set);
    var differing = select(ballot[thread.lane / 32], ballot.x, thread.lanes <= 32);
    if is_set { differing = ~differing; }
    others |= differing;
  }
  return ~others & (0xffffffffu >> (32 - width));
}

// For each key, how many of the team's earlier ones have its digit.
fn places_in_team(own: ptr<function, Items>, thread: Thread, rank: u32, width: u32) -> Items {
  var places: Items;
  for (var k = 0u; k < items; k++) { places[k] = peers_of(digit_of(own[k]), thread, width); }
  let lane = rank & (width - 1);
  for (var turn = 0u; turn < 32; turn += width) {
    // No squad skips a barrier, since lavapipe counts a subgroup's as the workgroup's.
    let has_turn = width == 32 || rank % 32 - lane == turn;
    for (var k = 0u; k < items; k++) {
      let peers = places[k];
      let at = rank / 32 * 256 + digit_of(own[k]);
      if has_turn { places[k] = words[at] + countOneBits(peers & ((1u << lane) - 1)); }
      subgroupBarrier();
      if has_turn && peers >> lane == 1 { words[at] = places[k] + 1; }
      subgroupBarrier();
    }
    workgroupBarrier();
  }
  return places;
}

// Gives the places of the thread's keys in the sorted tile, and sets `moves`.
fn places_in_tile(own: ptr<function, Items>, group: u32, groups: u32, thread: Thread, rank: u32,
                  width: u32) -> Items {
  // The first threads each look after a digit.
  let has_digit = rank < 256;
  var start = 0u;
  if has_digit { start = starts[rank * groups + group]; }
  var places = places_in_team(own, thread, rank, width);

  var before_team: array<u32, teams>;
  var total = 0u;
  if has_digit {
    for (var team = 0u; team < teams; team++) {
      before_team[team] = total;
      total += words[team * 256 + rank];
    }
  }
  let before = workgroup_prefix(thread, rank, total);
  if has_digit {
    for (var team = 0u; team < teams; team++) { words[team * 256 + rank] = before + before_team[team]; }
    moves[rank] = start - digit.first - before;
  }
  workgroupBarrier();
  for (var k = 0u; k < items; k++) { places[k] += words[rank / 32 * 256 + digit_of(own[k])]; }
  return places;
}

// Takes, by rows, the part of the sorted tile that begins at `first`.
fn exchange(own: ptr<function, Items>, places: ptr<function, Items>, rank: u32, first: u32) -> Part {
  workgroupBarrier();
  for (var k = 0u; k < items; k++) {
    if places[k] - first < part { words[places[k] % part] = own[k]; }
  }
  workgroupBarrier();
  var taken: Part;
  for (var k = 0u; k < part_rows; k++) { taken[k] = words[k * threads + rank]; }
  return taken;
}

// Gives where each key of the part went. The padding goes past the end of the array.
fn write_keys(own: ptr<function, Items>, places: ptr<function, Items>, rank: u32, first: u32) -> Part {
  var taken = exchange(own, places, rank, first);
  var to: Part;
  for (var k = 0u; k < part_rows; k++) { to[k] = moves[digit_of(taken[k])] + first + k * threads + rank; }
  for (var k = 0u; k < part_rows; k++) { sorted_keys[to[k]] = taken[k]; }
  return to;
}

// The entry points make their own `Thread`, since no member of an input struct counts as uniform.
@compute @workgroup_size(threads)
fn scatter_keys(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
                @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32) {
  let thread = Thread(lane, lanes);
  let rank = rank_of(thread) % threads;
  let width = min(lanes, 32);
  var own: Items;
  for (var k = 0u; k < items; k++) { own[k] = key_at(group.x * tile + held(rank, width, k) % tile); }
  var places = places_in_tile(&own, group.x, groups.x, thread, rank, width);
  for (var first = 0u; first < tile; first += part) { write_keys(&own, &places, rank, first); }
}

@compute @workgroup_size(threads)
fn scatter_pairs(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
                 @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32) {
  let thread = Thread(lane, lanes);
  let rank = rank_of(thread) % threads;
  let width = min(lanes, 32);
  var own: Items;
  for (var k = 0u; k < items; k++) { own[k] = key_at(group.x * tile + held(rank, width, k) % tile); }
  var places = places_in_tile(&own, group.x, groups.x, thread, rank, width);
  var carried: Items;
  for (var k = 0u; k < items; k++) { carried[k] = values[group.x * tile + held(rank, width, k) % tile]; }
  for (var first = 0u; first < tile; first += part) {
    var to = write_keys(&own, &places, rank, first);
    var taken = exchange(&carried, &places, rank, first);
    for (var k = 0u; k < part_rows; k++) { sorted_values[to[k]] = taken[k]; }
  }
}
