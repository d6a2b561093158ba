__shared__ u32 mine[256];

extern "C" __global__ void twin(const float* x, u32* bins, u32 n) {
  const uint3 id = global_id();
  mine[threadIdx.x] = 0;
  __syncthreads();
  for (u32 i = id.x; i < n; i += 2048 * 256) {
    atomicAdd(&mine[u32(x[i] * 255)], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], mine[threadIdx.x]);
}
