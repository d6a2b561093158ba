__device__ float random_fraction(u32* state) {
  *state = *state * 1664525 + 1013904223;
  u32 x = (*state ^ (*state >> 15)) * 0x85ebca6bu;
  return float((x ^ (x >> 13)) >> 8) / 16777216;
}

extern "C" __global__ void twin(u32* hits, u32 throws) {
  const uint3 id = global_id();
  u32 state = id.x * 0x9e3779b1u;
  u32 inside = 0;
  for (u32 i = 0; i < throws; i++) {
    float x = random_fraction(&state);
    float y = random_fraction(&state);
    if (x * x + y * y < 1) inside++;
  }
  hits[id.x] = inside;
}
