struct Varying { @builtin(position) at: vec4f, @location(0) @interpolate(flat) n: u32 }
struct Params { @size(32) shift: vec2f, rows: array<mat2x4f, 2> }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var nearest: sampler;
@group(0) @binding(3) var<storage, read_write> fixed_size: array<vec4f, 4>;
@vertex fn corner(@builtin(vertex_index) i: u32) -> Varying { return Varying(params.rows[i][0], i); }
@fragment fn shade(v: Varying) -> @location(0) vec4f {
  if dpdx(v.at.x) < 0 { discard; }
  return textureSample(image, nearest, v.at.xy) + textureLoad(image, vec2(0), 0);
}
@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) g: vec3u) {
  let rows = params.rows;
  fixed_size[g.x] = rows[g.y] * params.shift;
}
