extern "C" __global__ void twin(const float* a, const float* x, float* y, u32 rows, u32 columns) {
  const uint3 id = global_id();
  if (id.x >= rows) return;
  float sum = 0;
  for (u32 j = 0; j < columns; j++) {
    sum += a[id.x * columns + j] * x[j];
  }
  y[id.x] = sum;
}
