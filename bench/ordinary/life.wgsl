// A generation of the Game of Life, on a board that wraps round.

struct Params { w: u32, h: u32 }

@group(0) @binding(0) var<storage, read> board: array<u32>;
@group(0) @binding(1) var<storage, read_write> next: array<u32>;
@group(0) @binding(2) var<uniform> p: Params;

fn cell(x: u32, y: u32) -> u32 {
  return board[y % p.h * p.w + x % p.w];
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let x = id.x + p.w;
  let y = id.y + p.h;
  let around = cell(x - 1, y - 1) + cell(x, y - 1) + cell(x + 1, y - 1) +
               cell(x - 1, y) + cell(x + 1, y) +
               cell(x - 1, y + 1) + cell(x, y + 1) + cell(x + 1, y + 1);
  next[id.y * p.w + id.x] = u32(around == 3 || (around == 2 && cell(x, y) == 1));
}
