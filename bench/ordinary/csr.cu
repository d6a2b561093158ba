extern "C" __global__ void twin(const u32* start, const u32* column, const float* value,
                                const float* x, float* y, u32 n) {
  const uint3 id = global_id();
  if (id.x >= n) return;
  float sum = 0;
  for (u32 k = start[id.x]; k < start[id.x + 1]; k++) {
    sum += value[k] * x[column[k]];
  }
  y[id.x] = sum;
}
