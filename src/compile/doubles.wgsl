// The builtins that no device has for f64. Each is linked into the kernels that call it.
//
// Nothing here needs a fused multiply-add, an exact division, or a device that keeps subnormal
// numbers or compares NaN rightly. Products that must be exact have short factors, sums whose order
// matters go through `rounded`, and special values are told and made by their bits.
//
// Every polynomial is a Taylor series, cut where the next term is under a twentieth of an ulp. The
// constants come from ln 2 = 2 atanh(1/3) and pi/4 = 4 atan(1/5) - atan(1/239), summed in integers
// of 1500 bits, and then rounded one piece after another.

/// Whether the driver takes floats for real numbers, as it may with WGSL.
override may_reassociate: bool;

/// The number `high + low`, which has more bits than an f64.
struct Wide { high: f64, low: f64 }

// The high parts have 26 bits.
const LN_2 = Wide(0x1.62e43p-1, -0x1.05c610ca86c39p-29);
const LOG2_E = Wide(0x1.7154768p0, -0x1.6a3e80f444178p-27);
const HALF_PI = Wide(0x1.921fb58p0, -0x1.dde973dcb3b3ap-27);

const SIGN = 1lu << 63;
const SMALLEST_NORMAL = 1lu << 52;
const ONE = 1023lu << 52;
const INFINITY = 2047lu << 52;
const NAN = 4095lu << 51;

fn bits(x: f64) -> u64 { return bitcast<u64>(x); }
fn magnitude(x: f64) -> u64 { return bits(x) & ~SIGN; }
fn real(pattern: u64) -> f64 { return bitcast<f64>(pattern); }

/// The first 26 bits. Its product with another such, or with what that leaves, is exact.
fn head(x: f64) -> f64 { return real(bits(x) & ~((1lu << 27) - 1)); }

/// `x` itself, but algebra cannot see through it.
fn rounded(x: f64) -> f64 { return select(x, min(x, 0x1p1000), may_reassociate); }

fn total(x: Wide) -> f64 { return x.high + rounded(x.low); }

/// `x.high` has 26 bits at most.
fn times(x: Wide, y: f64) -> Wide {
  let top = head(y);
  return Wide(rounded(x.high * top), rounded(x.high * rounded(y - top) + x.low * y));
}

// Exponentials

/// The bits of x 2^power, for a positive normal x.
fn scaled(x: f64, power: i32) -> u64 {
  let exponent = i32(bits(x) >> 52) + power;
  var result = bits(x) + (bitcast<u64>(i64(power)) << 52);
  if exponent <= 0 {
    // Numbers from 1 to 2 are spaced as the subnormal ones are from 0.
    result = bits(real(result + (1022lu << 52)) + 1) - ONE;
  }
  return select(result, INFINITY, exponent >= 2047);
}

/// The bits of e^x, as 2^k e^r with r within ln(2)/2 of 0. `x.low` is small unless `x.high` is
/// out of range.
fn exponential(x: Wide) -> u64 {
  let high = clamp(x.high, -800, 800);
  let k = floor(high * (LOG2_E.high + LOG2_E.low) + 0.5);
  let r_high = rounded(high - k * LN_2.high);
  let r_low = rounded(clamp(x.low, -0.001, 0.001) - k * LN_2.low);
  let r = rounded(r_high + r_low);
  let series = 1.0 / 2 + r * (1.0 / 6 + r * (1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720
      + r * (1.0 / 5040 + r * (1.0 / 40320 + r * (1.0 / 362880 + r * (1.0 / 3628800
      + r * (1.0 / 39916800 + r * (1.0 / 479001600 + r * (1.0 / 6227020800)))))))))));
  // Only the last sum's rounding counts for much, so a power that an f64 can hold is exact.
  let top = head(1 + r);
  let rest = rounded(rounded(rounded(1 - top) + r_high) + r_low) + r * r * series;
  return scaled(total(Wide(top, rest)), i32(k));
}

fn exp(x: f64) -> f64 {
  return real(select(exponential(Wide(x, 0)), NAN, magnitude(x) > INFINITY));
}

fn exp2(x: f64) -> f64 {
  let result = exponential(times(LN_2, clamp(x, -2000, 2000)));
  return real(select(result, NAN, magnitude(x) > INFINITY));
}

// Logarithms. With s = f / (2 + f), ln(1 + f) is 2 (s + s^3 / 3 + s^5 / 5 + ...).

/// The number 2^power (1 + f), with 1 + f from sqrt(1/2) to sqrt(2).
struct Factors { power: f64, f: f64 }

/// Of |x|.
fn factors_of(x: f64) -> Factors {
  const ROOT_OF_HALF = bitcast<u64>(sqrt(0.5lf));
  var pattern = magnitude(x);
  var bias = 1023;
  if pattern < SMALLEST_NORMAL {
    pattern = bits(real(pattern | ONE) - 1);
    bias += 1022;
  }
  let shifted = pattern + (ONE - ROOT_OF_HALF);
  let near_one = real((shifted & (SMALLEST_NORMAL - 1)) + ROOT_OF_HALF);
  return Factors(f64(i32(shifted >> 52) - bias), rounded(near_one - 1));
}

/// What s^5 is multiplied by, for z = s^2.
fn log_series(z: f64) -> f64 {
  return 1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11 + z * (1.0 / 13 + z * (1.0 / 15
      + z * (1.0 / 17 + z * (1.0 / 19 + z * (1.0 / 21 + z * (1.0 / 23 + z * (1.0 / 25))))))))));
}

/// ln |x| to 63 bits, since `pow` multiplies its error by up to 745. The high part has 26.
fn wide_log(x: f64) -> Wide {
  let factors = factors_of(x);
  let f = factors.f;
  let inverse = rounded(1 / rounded(2 + f));

  // s = a + b, where a has 17 bits, so that its cube is exact.
  let a = real(bits(f * inverse) & ~((1lu << 36) - 1));
  let remainder = rounded(rounded(f - 2 * a) - a * head(f)) - a * rounded(f - head(f));
  let b = rounded(rounded(remainder) * inverse);
  let s = rounded(a + b);
  let z = rounded(a * a + b * (s + a));
  let cube = Wide(rounded(a * a * a), rounded(b * (z + a * (s + a))));

  let third = head(cube.high * (1.0 / 3));
  let small = rounded(b + (rounded(cube.high - 3 * third) + cube.low) * (1.0 / 3));
  let rest = rounded(2 * (small + rounded(total(cube)) * z * log_series(z)));
  let whole = Wide(rounded(factors.power * LN_2.high), rounded(factors.power * LN_2.low + rest));
  let high = head(whole.high + 2 * (a + third) + whole.low);
  let lacking = rounded(rounded(rounded(whole.high - high) + 2 * a) + 2 * third);
  return Wide(high, rounded(lacking + whole.low));
}

/// `ordinary` is for an x that is positive and finite.
fn logarithm(x: f64, ordinary: f64) -> f64 {
  var result = select(bits(ordinary), INFINITY, bits(x) == INFINITY);
  result = select(result, NAN, bits(x) > INFINITY);
  return real(select(result, SIGN | INFINITY, magnitude(x) == 0));
}

fn log(x: f64) -> f64 {
  let factors = factors_of(x);
  let f = factors.f;
  let s = rounded(f / rounded(2 + f));
  let z = s * s;
  // 2 s is f - s f, in which the larger term is exact.
  let excess = s * (f - 2 * z * (1.0 / 3 + z * log_series(z)));
  let parts = Wide(rounded(factors.power * LN_2.high + f), factors.power * LN_2.low - excess);
  return logarithm(x, total(parts));
}

fn log2(x: f64) -> f64 {
  let natural = wide_log(x);
  let low = natural.low * LOG2_E.high + (natural.high + natural.low) * LOG2_E.low;
  return logarithm(x, total(Wide(rounded(natural.high * LOG2_E.high), low)));
}

fn pow(x: f64, y: f64) -> f64 {
  // A larger exponent is even too, and gives the same 0, 1 or infinity.
  let exponent = clamp(y, -0x1p64, 0x1p64);
  var result = exponential(times(wide_log(x), exponent));
  let is_finite = magnitude(x) != 0 && magnitude(x) != INFINITY;
  let grows = (magnitude(x) == 0) == (bits(y) >= SIGN);
  result = select(select(0lu, INFINITY, grows), result, is_finite);
  if bits(x) >= SIGN {
    let is_whole = magnitude(y) >= ONE && floor(exponent) == exponent;
    let is_odd = is_whole && floor(exponent * 0.5) != exponent * 0.5;
    result = select(result | select(0lu, SIGN, is_odd), NAN, is_finite && !is_whole);
  }
  result = select(result, NAN, max(magnitude(x), magnitude(y)) > INFINITY);
  return real(select(result, ONE, magnitude(y) == 0 || bits(x) == ONE));
}

// Circular functions

/// A number of right angles, and what is left: up to pi/4 either way.
struct Angle { quarters: u32, rest: Wide }

/// For x from 0 to 2^20. The pieces of pi/2 end at 2^-32, 2^-53 and 2^-86, so their multiples are
/// exact, and so are the first two differences.
fn reduce_small(x: f64) -> Angle {
  let k = floor(x * 0x1.45f306dc9c883p-1 + 0.5);
  let near = rounded(rounded(x - k * 0x1.921fb544p0) - k * 0x1.0b462p-34);
  let more = rounded(k * 0x1.cb3b399ep-55);
  let high = rounded(near + more);
  let low = rounded(rounded(near - high) + more) - k * 0x1.1701b839a252p-88;
  return Angle(u32(k), Wide(high, low));
}

/// The bits of 2/pi, from 64 before the point.
const TWO_OVER_PI = array<u64, 20>(
    0x0000000000000000lu, 0xa2f9836e4e441529lu, 0xfc2757d1f534ddc0lu, 0xdb6295993c439041lu,
    0xfe5163abdebbc561lu, 0xb7246e3a424dd2e0lu, 0x06492eea09d1921clu, 0xfe1deb1cb129a73elu,
    0xe88235f52ebb4484lu, 0xe99c7026b45f7e41lu, 0x3991d639835339f4lu, 0x9c845f8bbdf9283blu,
    0x1ff897ffde05980flu, 0xef2f118b5a0a6d1flu, 0x6d367ecf27cb09b7lu, 0x4f463f669e5fea2dlu,
    0x7527bac7ebe5f17blu, 0x3d0739f78a5292ealu, 0x6bfb5fb11f8d5d08lu, 0x56033046fc7b6bablu);

fn bits_of_two_over_pi(first: u32) -> u64 {
  let shift = first % 64;
  return (TWO_OVER_PI[first / 64] << shift) | ((TWO_OVER_PI[first / 64 + 1] >> 1) >> (63 - shift));
}

const LOW_WORD = 0xfffffffflu;

/// The upper 64 bits of the product.
fn upper_product(a: u64, b: u64) -> u64 {
  let first = (a >> 32) * (b & LOW_WORD) + (((a & LOW_WORD) * (b & LOW_WORD)) >> 32);
  let second = (a & LOW_WORD) * (b >> 32) + (first & LOW_WORD);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

/// For any larger x: x 2/pi modulo 4, in 128 bits of fixed point. Earlier bits of 2/pi would add
/// only whole turns. No f64 is within 2^-62 of a right angle, so 64 of those bits are left.
fn reduce_large(x: f64) -> Angle {
  let digits = (bits(x) & (SMALLEST_NORMAL - 1)) | SMALLEST_NORMAL;
  let first = u32(bits(x) >> 52) - 1013;
  let middle = bits_of_two_over_pi(first + 64);
  let carried = upper_product(digits, bits_of_two_over_pi(first + 128));
  let lower = digits * middle + carried;
  let upper = digits * bits_of_two_over_pi(first) + upper_product(digits, middle)
      + select(0lu, 1lu, lower < carried);

  let quarters = (upper + (1lu << 61)) >> 62;
  let coarse = f64(bitcast<i64>(upper - (quarters << 62)) >> 21) * 0x1p-41;
  let fine = f64(((upper & 0x1fffff) << 32) | (lower >> 32)) * 0x1p-94;
  let fraction = rounded(coarse + fine);
  let lost = rounded(rounded(coarse - fraction) + fine) + f64(lower & LOW_WORD) * 0x1p-126;

  let rest = times(HALF_PI, fraction);
  let high = rounded(total(rest));
  let low = rounded(rounded(rest.high - high) + rest.low) + lost * (HALF_PI.high + HALF_PI.low);
  return Angle(u32(quarters), Wide(high, low));
}

/// Of |x|.
fn angle_of(x: f64) -> Angle {
  var angle: Angle;
  if magnitude(x) < bitcast<u64>(0x1p20lf) {
    angle = reduce_small(real(magnitude(x)));
  } else {
    angle = reduce_large(real(magnitude(x)));
  }
  return angle;
}

/// Of the angle and `turned` more right angles.
fn sine(angle: Angle, turned: u32) -> Wide {
  let r = angle.rest.high;
  let z = rounded(r * r);
  let sine_series = -1.0 / 6 + z * (1.0 / 120 + z * (-1.0 / 5040 + z * (1.0 / 362880
      + z * (-1.0 / 39916800 + z * (1.0 / 6227020800 + z * (-1.0 / 1307674368000
      + z * (1.0 / 355687428096000)))))));
  let cosine_series = 1.0 / 24 + z * (-1.0 / 720 + z * (1.0 / 40320 + z * (-1.0 / 3628800
      + z * (1.0 / 479001600 + z * (-1.0 / 87178291200 + z * (1.0 / 20922789888000))))));
  let parabola = rounded(1 - 0.5 * z);
  let lost = rounded(rounded(1 - parabola) - 0.5 * z);
  let of_sine = vec2(r, angle.rest.low * parabola + r * z * sine_series);
  let of_cosine = vec2(parabola, lost - angle.rest.low * r + z * z * cosine_series);

  let quarters = angle.quarters + turned;
  let chosen = select(of_sine, of_cosine, (quarters & 1) != 0);
  let result = select(chosen, -chosen, (quarters & 2) != 0);
  return Wide(result.x, result.y);
}

/// For a function with f(-x) = -f(x), and a slope of 1 at 0.
fn odd_function(x: f64, of_magnitude: f64) -> f64 {
  let is_tiny = magnitude(x) < bitcast<u64>(0x1p-27lf);
  let result = select(bits(of_magnitude) ^ (bits(x) & SIGN), bits(x), is_tiny);
  return real(select(result, NAN, magnitude(x) >= INFINITY));
}

fn sin(x: f64) -> f64 { return odd_function(x, total(sine(angle_of(x), 0))); }

fn cos(x: f64) -> f64 {
  return real(select(bits(total(sine(angle_of(x), 1))), NAN, magnitude(x) >= INFINITY));
}

fn tan(x: f64) -> f64 {
  let angle = angle_of(x);
  let above = sine(angle, 0);
  let below = sine(angle, 1);
  // A short quotient, corrected by its remainder.
  let inverse = rounded(1 / rounded(total(below)));
  let quotient = head(total(above) * inverse);
  let top = head(total(below));
  let taken = times(Wide(top, rounded(rounded(below.high - top) + below.low)), quotient);
  let remainder = rounded(rounded(above.high - taken.high) + above.low) - taken.low;
  return odd_function(x, total(Wide(quotient, rounded(remainder) * inverse)));
}

/// A module is what its entry point reaches.
@compute @workgroup_size(1)
fn offered() {
  _ = exp(1) + exp2(1) + log(1) + log2(1) + pow(1, 1) + sin(1) + cos(1) + tan(1);
}
