extern "C" __global__ void twin(const float* x, const u32* at, float* y) {
  const uint3 id = global_id();
  y[id.x] = x[at[id.x]];
}
