struct Table { head: array<u32, 2>, tail: array<u32, 3> }
@group(0) @binding(0) var<storage, read_write> table: Table;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  var local: vec3u;
  let known = 2;
  local[i32(t)] = table.head[t] + table.tail[t] + local[known];
}
