extern "C" __global__ void twin(const float* x, float* y, u32 n) {
  const uint3 id = global_id();
  for (u32 i = id.x; i < n; i += gridDim.x * 256) {
    y[i] = fmaxf(x[i], 0.5f);
  }
}
