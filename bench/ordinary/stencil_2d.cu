extern "C" __global__ void twin(const float* a, float* b, u32 w, u32 h) {
  const uint3 id = global_id();
  if (id.x == 0 || id.y == 0 || id.x >= w - 1 || id.y >= h - 1) return;
  u32 i = id.y * w + id.x;
  b[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - w] + a[i + w]);
}
