extern "C" __global__ void twin(const u32* sorted, const u32* keys, u32* places, u32 n,
                                u32 key_count) {
  const uint3 id = global_id();
  if (id.x >= key_count) return;
  u32 key = keys[id.x];
  u32 low = 0;
  u32 high = n;
  while (low < high) {
    u32 middle = (low + high) / 2;
    if (sorted[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  places[id.x] = low;
}
