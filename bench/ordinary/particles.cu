// The age and the mass are in `w`.
struct Body {
  float4 at, speed;
};

extern "C" __global__ void twin(Body* body, u32 n) {
  const uint3 id = global_id();
  if (id.x >= n) return;
  Body b = body[id.x];
  b.speed.y -= 0.01f;
  b.at.x += b.speed.x * 0.01f;
  b.at.y += b.speed.y * 0.01f;
  b.at.z += b.speed.z * 0.01f;
  b.at.w += 0.01f;
  body[id.x] = b;
}
