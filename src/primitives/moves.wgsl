// Kernels that move elements. One array of each is indexed freely, so it may be given a part at a
// time: the words from `first` on.

struct Part {
  first: u32,
  // Of an element: in words, or in bytes if it is not whole words.
  units: u32,
}

@group(0) @binding(0) var<uniform> part: Part;
@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read> flags: array<u32>;
// How many flags are set, up to and including each.
@group(0) @binding(3) var<storage, read> counts: array<u32>;
// For each element of the result, the value that it is to be.
@group(0) @binding(4) var<storage, read> order: array<u32>;
@group(0) @binding(5) var<storage, read_write> moved: array<u32>;

@compute @workgroup_size(threads)
fn compact(@builtin(global_invocation_id) id: vec3u) {
  if flags[id.x] != 0 { moved[counts[id.x] - 1 - part.first] = values[id.x]; }
}

@compute @workgroup_size(threads)
fn count_up(@builtin(global_invocation_id) id: vec3u) {
  moved[id.x] = id.x;
}

fn origin_of(unit: u32) -> u32 {
  return order[unit / part.units] * part.units + unit % part.units;
}

@compute @workgroup_size(threads)
fn gather_words(@builtin(global_invocation_id) id: vec3u) {
  let word = origin_of(id.x) - part.first;
  if word < arrayLength(&values) { moved[id.x] = values[word]; }
}

// A thread has a word of the result, since no less can be written.
@compute @workgroup_size(threads)
fn gather_bytes(@builtin(global_invocation_id) id: vec3u) {
  var own = moved[id.x];
  for (var k = 0u; k < 4; k++) {
    let byte = origin_of(4 * id.x + k);
    let word = byte / 4 - part.first;
    if word < arrayLength(&values) { own = insertBits(own, values[word] >> (byte % 4 * 8), 8 * k, 8); }
  }
  moved[id.x] = own;
}
