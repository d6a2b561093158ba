// Shape: checked
struct Job { @align(16) u64: u32, length: f32 }
@group(0) @binding(0) var<storage, read_write> job: array<Job>;
@group(0) @binding(1) var<uniform> taps: array<f32, 2>;
const ends = array(vec2(-0.0, 3.4028234e38), vec2f(0.1));

fn min(a: i32) -> i32 { return a - -2147483648; }

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) t: u32) {
  let zero = 0u;
  let vec2f = select((t < zero), 7 / zero > t, t == 1);
  if vec2f { let t = modf(taps[t]); job[0].length = t.whole + ends[zero].x; }
  else if t == 2 { job[1].u64 = u32(min(-i32(t)) * (i32(t) + 1)); }
  else { loop { var sum: f32; continuing { break if sum == 0; } } }
}
