__shared__ float tile_a[1024];
__shared__ float tile_b[1024];

extern "C" __global__ void twin(const float* a, const float* b, float* c, u32 n) {
  const uint3 id = global_id();
  const uint3 lid = threadIdx, wid = blockIdx;
  float sum[16] = {};
  u32 t = lid.y * 16 + lid.x;
  for (u32 k0 = 0; k0 < n; k0 += 16) {
    for (u32 e = t; e < 1024; e += 256) {
      tile_a[e] = a[(wid.y * 64 + e / 16) * n + k0 + e % 16];
      tile_b[e] = b[(k0 + e / 64) * n + wid.x * 64 + e % 64];
    }
    __syncthreads();
    for (u32 k = 0; k < 16; k++) {
      for (u32 i = 0; i < 4; i++) {
        for (u32 j = 0; j < 4; j++) {
          sum[i * 4 + j] += tile_a[(lid.y * 4 + i) * 16 + k] * tile_b[k * 64 + lid.x * 4 + j];
        }
      }
    }
    __syncthreads();
  }
  for (u32 i = 0; i < 4; i++) {
    for (u32 j = 0; j < 4; j++) {
      c[(id.y * 4 + i) * n + id.x * 4 + j] = sum[i * 4 + j];
    }
  }
}
