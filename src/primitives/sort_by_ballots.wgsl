// The scatter of sort.wgsl for subgroups that have a barrier. It sorts a tile by the whole digit at
// once: a key's place follows from how many before it have the same digit, which ballots tell.
//
// A squad is a subgroup, or 32 lanes of a wider one. It holds consecutive keys, a row at a time. A
// team is 32 threads that share a set of counters, so squads that are narrower take turns.

const teams = threads / 32;

// By team, then by digit: how many keys it has, and later where they start in the tile.
var<workgroup> counters: array<u32, teams * 256>;
var<workgroup> words: array<u32, tile>;
// For each digit, its place in the result less its place in the tile.
var<workgroup> moves: array<u32, 256>;

// Where in the tile the key is that a thread holds in `row`. Callers add `% tile`, for quire's proof.
fn held(rank: u32, width: u32, row: u32) -> u32 {
  let lane = rank & (width - 1);
  return (rank - lane) * items + lane + row * width;
}

// The lanes of the squad that have the same digit.
fn peers_of(own_digit: u32, thread: Thread, width: u32) -> u32 {
  var peers = 0xffffffffu >> (32 - width);
  for (var bit = 0u; bit < 8; bit++) {
    let is_set = (own_digit & (1u << bit)) != 0;
    let ballot = subgroupBallot(is_set);
    let votes = select(ballot[thread.lane / 32], ballot.x, thread.lanes <= 32);
    peers &= select(~votes, votes, is_set);
  }
  return peers;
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
      if has_turn { places[k] = counters[at] + countOneBits(peers & ((1u << lane) - 1)); }
      subgroupBarrier();
      if has_turn && peers >> lane == 1 { counters[at] = places[k] + 1; }
      subgroupBarrier();
    }
    workgroupBarrier();
  }
  return places;
}

// Leaves the tile sorted in `words`, and gives the places there of the thread's keys.
fn sort_tile(group: u32, groups: u32, thread: Thread, rank: u32, width: u32) -> Items {
  var own: Items;
  for (var k = 0u; k < items; k++) { own[k] = key_at(group * tile + held(rank, width, k) % tile); }
  let start = starts[rank * groups + group];
  var places = places_in_team(&own, thread, rank, width);

  // Each thread looks after one digit.
  var before_team: array<u32, teams>;
  var total = 0u;
  for (var team = 0u; team < teams; team++) {
    before_team[team] = total;
    total += counters[team * 256 + rank];
  }
  let before = workgroup_prefix(thread, rank, total);
  for (var team = 0u; team < teams; team++) { counters[team * 256 + rank] = before + before_team[team]; }
  moves[rank] = start - digit.first - before;
  workgroupBarrier();

  for (var k = 0u; k < items; k++) { places[k] += counters[rank / 32 * 256 + digit_of(own[k])]; }
  for (var k = 0u; k < items; k++) { words[places[k]] = own[k]; }
  workgroupBarrier();
  return places;
}

// Gives where each key went. The padding goes past the end of the array.
fn write_keys(rank: u32) -> Items {
  var destinations: Items;
  for (var k = 0u; k < items; k++) {
    let key = words[k * threads + rank];
    destinations[k] = moves[digit_of(key)] + k * threads + rank;
    sorted_keys[destinations[k]] = key;
  }
  return destinations;
}

// The entry points make their own `Thread`, since no member of an input struct counts as uniform.
@compute @workgroup_size(threads)
fn scatter_keys(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
                @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32) {
  let thread = Thread(lane, lanes);
  let rank = rank_of(thread) % threads;
  sort_tile(group.x, groups.x, thread, rank, min(lanes, 32));
  write_keys(rank);
}

@compute @workgroup_size(threads)
fn scatter_pairs(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
                 @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32) {
  let thread = Thread(lane, lanes);
  let rank = rank_of(thread) % threads;
  let width = min(lanes, 32);
  var places = sort_tile(group.x, groups.x, thread, rank, width);
  var carried: Items;
  for (var k = 0u; k < items; k++) { carried[k] = values[group.x * tile + held(rank, width, k) % tile]; }
  var destinations = write_keys(rank);
  workgroupBarrier();
  for (var k = 0u; k < items; k++) { words[places[k]] = carried[k]; }
  workgroupBarrier();
  for (var k = 0u; k < items; k++) { sorted_values[destinations[k]] = words[k * threads + rank]; }
}
