@group(0) @binding(0) var<storage, read> now: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;

const size = vec2u(144, 96);

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  var alive = 0u;
  for (var k = 0u; k < 9; k++) {
    let at = (id.xy + size + vec2u(k % 3, k / 3) - 1) % size;
    alive += now[at.y * size.x + at.x];
  }
  let i = id.y * size.x + id.x;
  next[i] = u32(alive == 3 || (alive == 4 && now[i] == 1));
}
