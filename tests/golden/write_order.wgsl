@group(0) @binding(0) var<storage, read_write> a: array<u32>;
var<private> calls: u32;

fn next() -> u32 { calls++; return calls; }

@compute @workgroup_size(1)
fn main() {
  a[next()] += next();
  calls *= next();
  a[calls] = calls + u32(calls > 1u && next() > 2u);
  for (var i = 0u; i < 4u && a[i] > 0u; a[next()]++) {
    if i == 1u { continue; } else if i == 2u || next() == 3u { break; }
  }
}
