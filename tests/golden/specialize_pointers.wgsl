@group(0) @binding(0) var<storage, read_write> a: array<vec2u>;
var<workgroup> tile: array<u32, 4>;
var<private> calls: u32;
const min = 1u;

fn next() -> u32 { calls++; return calls; }
fn twice(p: ptr<function, u32>) { *p *= 2u; }
fn both(p: ptr<function, array<u32, 2>>) { twice(&p[0]); twice(&p[min]); }
fn last(p: ptr<storage, array<vec2u>, read_write>) -> u32 { return p[arrayLength(p) - 1u].x; }
fn clear(p: ptr<workgroup, u32>) { *p = 0u; }

@compute @workgroup_size(1)
fn main() {
  let p = &a[next()];
  var a = array(last(&a), 2u);
  both(&a);
  clear(&tile[a[0]]);
  p.y = a[1];
}
