// Makes the inputs, as `Words` in jobs.py describes them.

struct Params { count: u32, spread: u32, rise: u32, run: u32, fractions: u32, seed: u32 }

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> p: Params;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.count { return; }
  var x = (id.x + p.seed) * 0x9e3779b1u;
  x = (x ^ (x >> 15)) * 0x85ebca6bu;
  x ^= x >> 13;
  let word = id.x / p.run * p.rise + x % p.spread;
  words[id.x] = select(word, bitcast<u32>(f32(word) * 0x1p-24f), p.fractions != 0);
}
