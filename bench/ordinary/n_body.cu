extern "C" __global__ void twin(const float4* body, float4* force, u32 n) {
  const uint3 id = global_id();
  float4 me = body[id.x];
  float x = 0, y = 0, z = 0;
  for (u32 j = 0; j < n; j++) {
    float4 other = body[j];
    float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
    float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float pull = other.w * r * r * r;
    x += dx * pull;
    y += dy * pull;
    z += dz * pull;
  }
  force[id.x] = make_float4(x / n, y / n, z / n, 0);
}
