extern "C" __global__ void twin(const float* points, const float* centres, u32* nearest, u32 n,
                                u32 k, u32 axes) {
  const uint3 id = global_id();
  if (id.x >= n) return;
  u32 best = 0;
  float least = 1e30f;
  for (u32 c = 0; c < k; c++) {
    float squares = 0;
    for (u32 a = 0; a < axes; a++) {
      float d = points[id.x * axes + a] - centres[c * axes + a];
      squares += d * d;
    }
    if (squares < least) {
      least = squares;
      best = c;
    }
  }
  nearest[id.x] = best;
}
