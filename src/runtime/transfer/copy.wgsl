// A GPU's own copies may go through an engine that has a third of a kernel's speed.

@group(0) @binding(0) var<uniform> quads: u32;
@group(0) @binding(1) var<storage, read> source: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> destination: array<vec4u>;

@compute @workgroup_size(128)
fn quire_main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) blocks: vec3u) {
  for (var i = id.x; i < quads; i += 128 * blocks.x) { destination[i] = source[i]; }
}
