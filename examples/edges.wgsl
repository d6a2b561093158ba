// edges.wgsl finds a picture's edges, as the length of the Sobel gradient of its brightness.
@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
override gain = 1.0;

fn brightness(at: vec2i) -> f32 {
  let inside = clamp(at, vec2i(0), vec2i(textureDimensions(src)) - 1);
  return dot(textureLoad(src, inside, 0).rgb, vec3f(0.2126, 0.7152, 0.0722));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(dst)) { return; }
  var gradient = vec2f(0.0);
  for (var y = -1; y <= 1; y++) {
    for (var x = -1; x <= 1; x++) {
      let weight = vec2i(x * (2 - abs(y)), y * (2 - abs(x)));
      gradient += vec2f(weight) * brightness(vec2i(id.xy) + vec2i(x, y));
    }
  }
  textureStore(dst, id.xy, vec4f(vec3f(gain * length(gradient) / 4.0), 1.0));
}
