// spirv
struct Table { count: u32, rows: array<vec2u, 4> }
@group(0) @binding(0) var<storage, read_write> table: Table;

@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) i: u32) {
  table.rows[i].x = table.rows[table.count].y;
}
