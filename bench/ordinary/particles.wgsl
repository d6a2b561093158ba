// A step of falling particles, each loaded and stored as a whole struct.

struct Body { at: vec3f, age: f32, speed: vec3f, mass: f32 }
struct Params { n: u32 }

@group(0) @binding(0) var<storage, read_write> body: array<Body>;
@group(0) @binding(1) var<uniform> p: Params;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.n { return; }
  var b = body[id.x];
  b.speed.y -= 0.01;
  b.at += b.speed * 0.01;
  b.age += 0.01;
  body[id.x] = b;
}
