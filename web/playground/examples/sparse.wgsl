struct Change { at: u32, by: f32 }

@group(0) @binding(0) var<storage, read> changes: array<Change>;
@group(0) @binding(1) var<storage, read_write> z: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&changes) { return; }
  let change = changes[id.x];
  z[change.at] += change.by;
}
