__device__ float normal_below(float d) {
  float t = 1 / (1 + 0.33267f * fabsf(d));
  float tail =
      0.3989423f * expf(-0.5f * d * d) * t * (0.4361836f + t * (-0.1201676f + t * 0.937298f));
  return d > 0 ? 1 - tail : tail;
}

extern "C" __global__ void twin(const float* spots, const float* strikes, const float* terms,
                                float2* prices, u32 n, float rate, float volatility) {
  const uint3 id = global_id();
  if (id.x >= n) return;
  float spot = 10 + 40 * spots[id.x];
  float strike = 10 + 40 * strikes[id.x];
  float years = 0.25f + 5 * terms[id.x];
  float spread = volatility * sqrtf(years);
  float d = (logf(spot / strike) + rate * years) / spread + 0.5f * spread;
  float discounted = strike * expf(-rate * years);
  float call = spot * normal_below(d) - discounted * normal_below(d - spread);
  prices[id.x] = make_float2(call, call - spot + discounted);
}
