extern "C" __global__ void twin(u32* words, u32 count, u32 spread, u32 rise, u32 run, u32 fractions,
                                u32 seed) {
  const uint3 id = global_id();
  if (id.x >= count) return;
  u32 x = (id.x + seed) * 0x9e3779b1u;
  x = (x ^ (x >> 15)) * 0x85ebca6bu;
  x ^= x >> 13;
  u32 word = id.x / run * rise + x % spread;
  words[id.x] = fractions != 0 ? __float_as_uint(float(word) * (1.0f / 16777216)) : word;
}
