__shared__ float tile[16][17];

extern "C" __global__ void twin(const float* a, float* b, u32 n) {
  const uint3 id = global_id();
  const uint3 lid = threadIdx, wid = blockIdx;
  tile[lid.y][lid.x] = a[id.y * n + id.x];
  __syncthreads();
  b[(wid.x * 16 + lid.y) * n + wid.y * 16 + lid.x] = tile[lid.x][lid.y];
}
