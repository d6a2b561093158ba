// Counts the turns of a long loop, in a way that a compiler cannot work out beforehand.

@group(0) @binding(0) var<uniform> turns: vec4u;
@group(0) @binding(1) var<storage, read> unused: u32;
@group(0) @binding(2) var<storage, read_write> counted: atomic<u32>;

@compute @workgroup_size(1)
fn quire_main() {
  atomicStore(&counted, 0u);
  _ = &unused;
  for (var i = 0u; i < turns.x; i++) { atomicAdd(&counted, 1u); }
}
