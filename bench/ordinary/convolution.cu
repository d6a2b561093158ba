struct Weights {
  float at[7][4];
};

extern "C" __global__ void twin(const float* image, float* filtered, u32 w, u32 h,
                                Weights weights) {
  const uint3 id = global_id();
  if (id.x >= w || id.y >= h) return;
  float sum = 0;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      u32 x = min(max(int(id.x) + dx, 0), int(w) - 1);
      u32 y = min(max(int(id.y) + dy, 0), int(h) - 1);
      int k = (dy + 2) * 5 + dx + 2;
      sum += weights.at[k / 4][k % 4] * image[y * w + x];
    }
  }
  filtered[id.y * w + id.x] = sum;
}
