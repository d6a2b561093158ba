// Counts the random points of a square that fall in a circle.

struct Params { throws: u32 }

@group(0) @binding(0) var<storage, read_write> hits: array<u32>;
@group(0) @binding(1) var<uniform> p: Params;

fn random_fraction(state: ptr<function, u32>) -> f32 {
  *state = *state * 1664525 + 1013904223;
  let x = (*state ^ (*state >> 15)) * 0x85ebca6bu;
  return f32((x ^ (x >> 13)) >> 8) / 16777216;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var state = id.x * 0x9e3779b1u;
  var inside = 0u;
  for (var i = 0u; i < p.throws; i++) {
    let x = random_fraction(&state);
    let y = random_fraction(&state);
    if x * x + y * y < 1 { inside++; }
  }
  hits[id.x] = inside;
}
