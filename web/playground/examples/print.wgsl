@group(0) @binding(0) var<storage, read_write> steps: array<u32>;

override many = 140u;

// Halve an even number, or triple an odd one and add 1, until it is 1.
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var n = id.x + 1;
  var count = 0u;
  for (; n != 1; count++) {
    assert(n < 0x55555555); // Or 3n + 1 would overflow.
    n = select(3 * n + 1, n / 2, n % 2 == 0);
  }
  if count > many { print("{} takes {} steps", id.x + 1, count); }
  steps[id.x] = count;
}
