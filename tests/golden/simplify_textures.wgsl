@group(0) @binding(0) var frame: texture_external;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var<storage, read_write> colour: vec4f;

@compute @workgroup_size(1)
fn main() {
  colour = textureLoad(frame, vec2u(1, 2)) + textureSampleBaseClampToEdge(frame, linear, colour.xy);
}
