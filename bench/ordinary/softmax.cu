__shared__ float part[256];

extern "C" __global__ void twin(const float* x, float* y, u32 n) {
  u32 t = threadIdx.x;
  u32 row = blockIdx.x * n;

  float v = -1e30f;
  for (u32 i = t; i < n; i += 256) v = fmaxf(v, x[row + i]);
  part[t] = v;
  __syncthreads();
  for (u32 s = 128; s > 0; s >>= 1) {
    if (t < s) part[t] = fmaxf(part[t], part[t + s]);
    __syncthreads();
  }
  float top = part[0];
  __syncthreads();

  v = 0;
  for (u32 i = t; i < n; i += 256) v += expf(x[row + i] - top);
  part[t] = v;
  __syncthreads();
  for (u32 s = 128; s > 0; s >>= 1) {
    if (t < s) part[t] = part[t] + part[t + s];
    __syncthreads();
  }
  float mean = part[0] / n;

  for (u32 i = t; i < n; i += 256) y[row + i] = expf(x[row + i] - top) / mean;
}
