requires readonly_and_readwrite_storage_textures;
diagnostic(off, derivative_uniformity);
@group(0) @binding(0) var<storage, read_write> b: array<i32>;
@must_use fn search(from_here: i32) -> i32 {
  var k = from_here;
  loop {
    if b[k] == 0 { return k; } else if k > 9 || b[k + 1] < 0 { continue; } else { k--; }
    continuing { k += 2; }
  }
}
@compute @workgroup_size(3)
fn main(@builtin(global_invocation_id) id: vec3u) {
  /* a /* nested */ comment */
  let größe = i32(id.x);
  for (var k = 0; k < 4; k++) { let min = größe * 4 + k; b[min] = k; }
  while größe > 0 && b[größe] > search(größe) { b[größe]--; }
  @diagnostic(off, derivative_uniformity) switch b[0] { case 1, 2: { break; } case 3, default { _ = search(1); } }
  loop { continuing { b[1]++; break if b[1] > 3; } }
}
