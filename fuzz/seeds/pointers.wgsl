struct Cell { heat: vec2f, marks: array<u32, 3> }
alias Cells = array<Cell>;
@group(0) @binding(0) var<storage, read_write> cells: Cells;
var<private> own: Cell;
var<workgroup> common_cells: array<Cell, 2>;
fn bump(p: ptr<function, u32>) -> u32 { *p += 1; return *p; }
fn mark(c: ptr<private, Cell>, k: u32) { set_to(&c.marks[k], 2); }
fn set_to(p: ptr<private, u32>, v: u32) { *p = v; }
fn cool(c: ptr<storage, Cell, read_write>, w: ptr<workgroup, Cell>) { (*c).heat -= w.heat; }
fn count(all_cells: ptr<storage, Cells, read_write>) -> u32 { return arrayLength(all_cells); }
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_id) l: vec3u) {
  var local = own;
  let p = &local.marks[l.x];
  mark(&own, bump(p));
  cool(&cells[count(&cells) - bump(&local.marks[0])], &common_cells[*p]);
  cells[0] = local;
}
