extern "C" __global__ void twin(u32* steps, u32 n) {
  const uint3 id = global_id();
  float2 c = make_float2(float(id.x) / n * 3 - 2, float(id.y) / n * 3 - 1.5f);
  float2 z = make_float2(0, 0);
  u32 i = 0;
  while (i < 500 && z.x * z.x + z.y * z.y < 4) {
    z = make_float2(z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y);
    i++;
  }
  steps[id.y * n + id.x] = i;
}
