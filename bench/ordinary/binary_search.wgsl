// Where each key would go in a sorted array.

struct Params { n: u32, key_count: u32 }

@group(0) @binding(0) var<storage, read> sorted: array<u32>;
@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> places: array<u32>;
@group(0) @binding(3) var<uniform> p: Params;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.key_count { return; }
  let key = keys[id.x];
  var low = 0u;
  var high = p.n;
  while low < high {
    let middle = (low + high) / 2;
    if sorted[middle] < key {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[id.x] = low;
}
