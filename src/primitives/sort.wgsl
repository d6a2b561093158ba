// One pass of a radix sort by a digit of 8 bits: `count` each tile's digits, scan the counts, and
// scatter. A tile is first sorted in workgroup memory, so that it is written in runs. The scatter
// is in sort_by_ballots.wgsl or sort_by_nibbles.wgsl.
//
// `rank % threads` is the rank. Written so, it lets quire prove that a tile stays in its window.

struct Digit {
  shift: u32,
  // The destinations are the part of the result from here on. Writes outside it are dropped.
  first: u32,
}

@group(0) @binding(0) var<uniform> digit: Digit;
@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read> values: array<u32>;
// Both by digit, then by tile.
@group(0) @binding(3) var<storage, read_write> counts: array<u32>;
@group(0) @binding(4) var<storage, read> starts: array<u32>;
@group(0) @binding(5) var<storage, read_write> sorted_keys: array<u32>;
@group(0) @binding(6) var<storage, read_write> sorted_values: array<u32>;

alias Items = array<u32, items>;

const digits_a_thread = max(256 / threads, 1);

// Fills the last tile, and sorts to its end.
const padding = ~sign_bit;

fn digit_of(key: u32) -> u32 {
  return (key_of(key) >> digit.shift) & 255;
}

fn key_at(i: u32) -> u32 {
  return select(padding, keys[i], i < arrayLength(&keys));
}

fn load_keys(group: u32, rank: u32) -> Items {
  var own: Items;
  for (var k = 0u; k < items; k++) { own[k] = key_at(group * tile + k * threads + rank); }
  return own;
}

var<workgroup> histogram: array<atomic<u32>, 256>;

@compute @workgroup_size(threads)
fn count(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
         @builtin(local_invocation_index) rank: u32) {
  var own = load_keys(group.x, rank);
  for (var k = 0u; k < items; k++) { atomicAdd(&histogram[digit_of(own[k])], 1u); }
  workgroupBarrier();
  for (var k = 0u; k < digits_a_thread; k++) {
    let own_digit = k * threads + rank;
    if own_digit < 256 { counts[own_digit * groups.x + group.x] = atomicLoad(&histogram[own_digit]); }
  }
}
