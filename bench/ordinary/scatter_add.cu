extern "C" __global__ void twin(const float* value, const u32* at, float* totals, u32 n) {
  const uint3 id = global_id();
  if (id.x >= n) return;
  atomicAdd(&totals[at[id.x]], value[id.x]);
}
