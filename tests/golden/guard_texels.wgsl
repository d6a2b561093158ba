// spirv
@group(0) @binding(0) var layers: texture_2d_array<f32>;
@group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  textureStore(dst, id.xy, textureLoad(layers, vec2i(id.xy) - 1, id.z, 1));
}
