__shared__ float part[128];

__device__ float block_sum(u32 t, float v) {
  part[t] = v;
  __syncthreads();
  for (u32 s = 64; s > 0; s >>= 1) {
    if (t < s) part[t] += part[t + s];
    __syncthreads();
  }
  float total = part[0];
  __syncthreads();
  return total;
}

extern "C" __global__ void twin(const float* x, const float* gain, const float* bias, float* y,
                                u32 n) {
  u32 t = threadIdx.x;
  u32 row = blockIdx.x * n;

  float sum = 0;
  for (u32 i = t; i < n; i += 128) sum += x[row + i];
  float mean = block_sum(t, sum) / n;

  float squares = 0;
  for (u32 i = t; i < n; i += 128) {
    float d = x[row + i] - mean;
    squares += d * d;
  }
  float scale = rsqrtf(block_sum(t, squares) / n + 1e-5f);

  for (u32 i = t; i < n; i += 128) {
    y[row + i] = (x[row + i] - mean) * scale * gain[i] + bias[i];
  }
}
