struct Table { rows: array<i32, 64> }
@group(0) @binding(0) var<storage, read_write> table: Table;
var<workgroup> part: array<i32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) t: u32) {
  for (var s = 32u; s > 0; s >>= 1) {
    if t < s { part[t] += part[t + s] << (t / s % 8); }
  }
  table.rows[t] = part[t + 1] % i32(t) + i32(t) % 3;
}
