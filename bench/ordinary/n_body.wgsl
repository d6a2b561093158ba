// The pull of every body on every other. A body is a place and a mass.

struct Params { n: u32 }

@group(0) @binding(0) var<storage, read> body: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> force: array<vec4f>;
@group(0) @binding(2) var<uniform> p: Params;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let me = body[id.x].xyz;
  var f = vec3f();
  for (var j = 0u; j < arrayLength(&body); j++) {
    let d = body[j].xyz - me;
    let r = inverseSqrt(dot(d, d) + 0.01);
    f += d * (body[j].w * r * r * r);
  }
  force[id.x] = vec4f(f / f32(p.n), 0);
}
