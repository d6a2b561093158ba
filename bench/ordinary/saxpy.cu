extern "C" __global__ void twin(const float* x, float* y, u32 n) {
  const uint3 id = global_id();
  if (id.x >= n) return;
  y[id.x] = 0.5f * x[id.x] + y[id.x];
}
