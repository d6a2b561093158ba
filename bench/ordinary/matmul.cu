extern "C" __global__ void twin(const float* a, const float* b, float* c, u32 n) {
  const uint3 id = global_id();
  float sum = 0;
  for (u32 k = 0; k < n; k++) {
    sum += a[id.y * n + k] * b[k * n + id.x];
  }
  c[id.y * n + id.x] = sum;
}
