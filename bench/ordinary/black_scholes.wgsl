// The prices of a European call and put. The inputs are fractions of their ranges.

struct Params { n: u32, rate: f32, volatility: f32 }

@group(0) @binding(0) var<storage, read> spots: array<f32>;
@group(0) @binding(1) var<storage, read> strikes: array<f32>;
@group(0) @binding(2) var<storage, read> terms: array<f32>;
@group(0) @binding(3) var<storage, read_write> prices: array<vec2f>;
@group(0) @binding(4) var<uniform> p: Params;

// Abramowitz and Stegun's 26.2.16.
fn normal_below(d: f32) -> f32 {
  let t = 1 / (1 + 0.33267 * abs(d));
  let tail = 0.3989423 * exp(-0.5 * d * d) * t * (0.4361836 + t * (-0.1201676 + t * 0.937298));
  return select(tail, 1 - tail, d > 0);
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= p.n { return; }
  let spot = 10 + 40 * spots[id.x];
  let strike = 10 + 40 * strikes[id.x];
  let years = 0.25 + 5 * terms[id.x];
  let spread = p.volatility * sqrt(years);
  let d = (log(spot / strike) + p.rate * years) / spread + 0.5 * spread;
  let discounted = strike * exp(-p.rate * years);
  let call = spot * normal_below(d) - discounted * normal_below(d - spread);
  prices[id.x] = vec2f(call, call - spot + discounted);
}
