@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var swirled: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(3) var<uniform> twist: f32;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let size = vec2f(textureDimensions(swirled));
  if any(vec2f(id.xy) >= size) { return; }
  let p = vec2f(id.xy) + 0.5 - size / 2;
  let angle = twist * (1 - smoothstep(0, 0.5, length(p) / size.y));
  let turn = mat2x2(cos(angle), sin(angle), -sin(angle), cos(angle));
  let colour = textureSampleLevel(photo, blend, turn * p / size + 0.5, 0);
  textureStore(swirled, id.xy, colour);
}
