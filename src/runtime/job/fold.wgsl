// Turns a count on the device into the author's grid, and into blocks that keep within the limit on
// each axis. The entry wrapper of Layout::indirect undoes the folding.

struct Fold {
  // What one workgroup covers of the count: its size, or ones.
  unit: vec3u,
  axes: u32,
}

struct Grid {
  total: vec3u,
  blocks: vec3u,
}

const most_blocks = 65535u;

@group(0) @binding(0) var<uniform> job: Fold;
@group(0) @binding(1) var<storage, read> count: vec3u;
@group(0) @binding(2) var<storage, read_write> grid: Grid;

fn divide_up(a: vec3u, b: vec3u) -> vec3u {
  return a / b + vec3u(a % b != vec3u());
}

@compute @workgroup_size(1)
fn quire_main() {
  let total = divide_up(select(vec3u(1), count, vec3u(0, 1, 2) < vec3u(job.axes)), job.unit);
  let width = clamp(total.x, 1u, most_blocks);
  let rows = divide_up(total, vec3u(width, 1, 1));
  let row_count = rows.x * rows.y * rows.z;
  let height = clamp(row_count, 1u, most_blocks);
  grid = Grid(total, divide_up(vec3u(width, height, row_count), vec3u(1, 1, height)));
}
