__shared__ float part[256];

extern "C" __global__ void twin(const float* x, float* sums, u32 n) {
  const uint3 id = global_id();
  float v = 0;
  if (id.x < n) v = x[id.x];
  part[threadIdx.x] = v;
  __syncthreads();
  for (u32 s = 128; s > 0; s /= 2) {
    if (threadIdx.x < s) part[threadIdx.x] += part[threadIdx.x + s];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = part[0];
}
